// The two ways to count a panel of words over some tiles of rows, and to store its partials.
#pragma once

#include "decodekit/backend/cpu/bit_counts.hpp"

namespace decodekit::detail::cpu {

inline constexpr uint32_t kPanelCounts = kPanelWords * kWordBits;

/// The tiles of a job. Without partials they only serve to share out the rows among `tasks`.
struct RowTiles {
  static RowTiles of(const PopcountJob& job, uint32_t tasks) {
    const uint32_t live = live_rows(job.bits.count, job.bits.rows);
    if (job.partials.counts == nullptr) return {smaller(tasks, live), ceil_div(live, tasks), live};
    return {job.partials.tiles, job.partials.rows_per_tile, live};
  }

  [[nodiscard]] Range rows(uint32_t tile) const {
    return Range{0, live}.from(smaller(tile * height, live), height);
  }

  uint32_t count;
  uint32_t height;
  uint32_t live;
};

DECODEKIT_SIMD Range columns_of(const PopcountJob& job, Range words) {
  return Range{0, job.bits.cols}.from(words.begin * kWordBits, words.size() * kWordBits);
}

template <uint32_t Bytes>
DECODEKIT_SIMD void add_counts(const uint32_t* counts, uint32_t size, uint32_t* totals) {
  using V = Simd<uint32_t, smaller(Bytes, kWordBits)>;
  uint32_t i = 0;
  for (; i + V::kLanes <= size; i += V::kLanes)
    (V::load(totals + i) + V::load(counts + i)).store(totals + i);
  for (; i < size; ++i) store(totals + i, load(totals + i) + counts[i]);
}

/// Tiles of any height. They have so few partials that storing them needs no care.
template <uint32_t Bytes>
DECODEKIT_SIMD void count_tall_tiles(const PopcountJob& job, RowTiles all, Range tiles, Range panel,
                                     uint32_t* totals) {
  const Range cols = columns_of(job, panel);
  alignas(kCacheLine) uint32_t counts[kPanelCounts];
  for (uint32_t tile = tiles.begin; tile < tiles.end; ++tile) {
    memset(counts, 0, panel.size() * kWordBits * sizeof(uint32_t));
    count_bits<Bytes>(job.bits, all.rows(tile), panel, counts);
    add_counts<Bytes>(counts, panel.size() * kWordBits, totals);
    for (uint32_t i = 0; job.partials.counts != nullptr && i < cols.size(); ++i)
      store(partial_at(job.partials, cols.begin + i, tile), counts[i]);
  }
}

/// Tiles whose counts fit bytes, in which they stay until they are stored.
template <uint32_t Bytes>
class ShortTiles {
 public:
  using Counters = BitCounters<Bytes>;

  static DECODEKIT_SIMD void count(const PopcountJob& job, RowTiles all, Range tiles, Range panel,
                                   uint32_t* totals) {
    const bool is_tile_major = job.partials.counts != nullptr && job.partials.col_stride == 1;
    const bool is_held = job.partials.counts != nullptr && !is_tile_major;
    Held held[kStripWords];
    for (uint32_t first = tiles.begin; first < tiles.end; first += kBatchTiles) {
      const Range batch = tiles.from(first, kBatchTiles);
      for (uint32_t start = panel.begin; start < panel.end; start += kStripWords) {
        const Range strip = panel.from(start, kStripWords);
        for (uint32_t tile = batch.begin; tile < batch.end; ++tile) {
          const Range rows = all.rows(tile);
          for (uint32_t word = strip.begin; word < strip.end; ++word) {
            const Counters counters = count_word(job.bits, rows, word);
            counters.add_to(totals + (word - panel.begin) * kWordBits);
            if (is_tile_major) store_tile(job, tile, word, counters);
            if (is_held) hold(counters, tile - first, held[word - start]);
          }
        }
        for (uint32_t word = strip.begin; is_held && word < strip.end; ++word)
          store_runs(job, batch, word, held[word - start]);
      }
    }
  }

 private:
  using Words = typename Counters::Words;

  /// A strip reads a cache line of a row, and a batch writes two of a column.
  static constexpr uint32_t kStripWords = kCacheLine / sizeof(uint32_t);
  static constexpr uint32_t kBatchTiles = 2 * kCacheLine / sizeof(uint32_t);

  /// One word's counters for a batch, transposed.
  using Held = uint32_t[Counters::kLanes][kBatchTiles];

  /// Each word also prefetches its share of a tile of the next batch.
  static DECODEKIT_SIMD Counters count_word(const BitGrid<const uint32_t>& bits, Range rows,
                                            uint32_t word) {
    const uint64_t bytes = rows.size() * sizeof(uint32_t);
    const uint32_t* words = word_at(bits, rows.begin, word);
    const uint64_t ahead = kBatchTiles * bytes * static_cast<uint64_t>(bits.row_stride) +
                           (bits.word_stride == 1 ? word * (bytes - sizeof(uint32_t)) : 0);
    for (uint64_t line = 0; line < bytes; line += kCacheLine) prefetch(words, ahead + line);
    Counters counters;
    counters.add(words, bits.row_stride, rows.size());
    return counters;
  }

  static DECODEKIT_SIMD void store_tile(const PopcountJob& job, uint32_t tile, uint32_t word,
                                        const Counters& counters) {
    const Range cols = columns_of(job, {word, word + 1});
    uint32_t* partials = partial_at(job.partials, cols.begin, tile);
    prefetch_lines(partials, kWordBits * sizeof(uint32_t), kLookAheadBytes);
    DECODEKIT_SIMD_UNROLL
    for (uint32_t bit = 0; bit < kWordBits; bit += Words::kLanes) {
      if (bit < cols.size())
        store_first(counters.counts_from(bit), cols.size() - bit, partials + bit);
    }
  }

  static DECODEKIT_SIMD void hold(const Counters& counters, uint32_t tile, Held& held) {
    DECODEKIT_SIMD_UNROLL
    for (uint32_t lane = 0; lane < Counters::kLanes; ++lane) held[lane][tile] = counters.lane(lane);
  }

  static DECODEKIT_SIMD void store_runs(const PopcountJob& job, Range batch, uint32_t word,
                                        const Held& held) {
    const Range cols = columns_of(job, {word, word + 1});
    const PartialGrid partials = job.partials;
    for (uint32_t bit = 0; bit < cols.size(); ++bit) {
      uint32_t* run = partial_at(partials, cols.begin + bit, batch.begin);
      const uint32_t* lanes = held[bit % Counters::kLanes];
      prefetch_lines(run, sizeof(held[0]), sizeof(held[0]) + kCacheLine);
      uint32_t i = 0;
      for (; i + Words::kLanes <= batch.size(); i += Words::kLanes)
        Counters::unpack(Words::load(lanes + i), bit).store(run + i);
      for (; i < batch.size(); ++i)
        Counters::unpack(Simd<uint32_t, sizeof(uint32_t)>::load(lanes + i), bit).store(run + i);
    }
  }

  /// Stores at most `count` lanes.
  static DECODEKIT_SIMD void store_first(const Words& words, uint32_t count, uint32_t* to) {
    if (count >= Words::kLanes) return words.store(to);
    DECODEKIT_SIMD_UNROLL
    for (uint32_t i = 0; i < Words::kLanes - 1; ++i) {
      if (i < count) store(to + i, uint32_t{words.lanes[i]});
    }
  }
};

}  // namespace decodekit::detail::cpu
