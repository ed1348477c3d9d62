#pragma once

#include "decodekit/backend/cpu/row_tiles.hpp"

namespace decodekit::detail::cpu {

struct Popcount {
  /// Adds some tiles to the totals, to which other tasks may add as well.
  template <uint32_t Bytes>
  static DECODEKIT_SIMD void run(const PopcountJob& shared, RowTiles all, Range tiles,
                                 bool shares_totals) {
    // A copy, which the compiler need not read again after each store.
    const PopcountJob job = shared;
    const Range words{0, words_per_row(job.bits)};
    // Where words and partials both run along the rows, a wide panel only adds streams.
    constexpr uint32_t kNarrowPanelWords = 8;
    const bool runs_along_rows = job.bits.row_stride == 1 && job.partials.tile_stride == 1;
    const uint32_t panel_words = runs_along_rows ? kNarrowPanelWords : kPanelWords;
    for (uint32_t first = 0; first < words.end; first += panel_words) {
      const Range panel = words.from(first, panel_words);
      alignas(kCacheLine) uint32_t totals[kPanelCounts];
      memset(totals, 0, panel.size() * kWordBits * sizeof(uint32_t));
      if (all.rows(0).size() <= BitCounters<Bytes>::kCapacity) {
        ShortTiles<Bytes>::count(job, all, tiles, panel, totals);
      } else {
        count_tall_tiles<Bytes>(job, all, tiles, panel, totals);
      }

      const Range cols = columns_of(job, panel);
      if (!shares_totals) add_counts<Bytes>(totals, cols.size(), job.totals + cols.begin);
      for (uint32_t i = 0; shares_totals && i < cols.size(); ++i)
        __atomic_fetch_add(job.totals + cols.begin + i, totals[i], __ATOMIC_RELAXED);
    }
  }
};

inline void execute(const Processor& processor, const PopcountJob& job) {
  if (!job.add_to_totals) memset(job.totals, 0, job.bits.cols * sizeof(uint32_t));
  const uint64_t row_bytes = words_per_row(job.bits) * sizeof(uint32_t);
  const uint32_t worthwhile = processor.tasks_for(job.bits.rows, row_bytes);
  const RowTiles tiles = RowTiles::of(job, worthwhile);
  const uint32_t tasks = smaller(worthwhile, tiles.count);
  processor.for_each_task(tasks, [&](uint32_t task) {
    dispatch<Popcount>(processor.instructions, job, tiles, Range{0, tiles.count}.part(task, tasks),
                       tasks > 1);
  });
}

}  // namespace decodekit::detail::cpu
