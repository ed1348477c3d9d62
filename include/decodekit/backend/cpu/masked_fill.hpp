#pragma once

#include "decodekit/backend/cpu/bands.hpp"
#include "decodekit/backend/cpu/row_mask.hpp"
#include "decodekit/backend/cpu/row_walk.hpp"
#include "decodekit/backend/cpu/stream.hpp"
#include "decodekit/core/jobs/masked_fill.hpp"

namespace decodekit::detail::cpu {

template <class Bits>
DECODEKIT_SIMD void fill_one_by_one(Bits* logits, uint32_t count, const MaskBlock& mask,
                                    Bits fill) {
  for_each_allowed(complement(mask, count), count,
                   [&](uint32_t column) { store(logits + column, fill); });
}

/// Writes the allowed logits back as they were. The last vector overlaps the one before.
template <uint32_t Bytes, class Bits>
DECODEKIT_SIMD void fill_by_vectors(Bits* logits, uint32_t count, const MaskBlock& mask,
                                    Bits fill) {
  using V = Simd<Bits, Bytes>;
  const V filled = V::all(fill);
  // Loaded first, because a load that straddles a recent store has to wait for it.
  const uint32_t last = count - V::kLanes;
  const V tail = keep_allowed(mask, last, V::load(logits + last), filled);
  const auto fill_vector = [&](uint64_t column, uint32_t bits) DECODEKIT_SIMD_LAMBDA {
    keep_lanes(bits, V::load(logits + column), filled).store(logits + column);
  };
  uint32_t column = 0;
  for (; column + kWordBits <= count; column += kWordBits) {
    const uint32_t word = mask.word(column / kWordBits);
    DECODEKIT_SIMD_UNROLL
    for (uint32_t i = 0; i < kWordBits; i += V::kLanes)
      fill_vector(uint64_t{column} + i, word >> i);
  }
  for (; column < last; column += V::kLanes) fill_vector(column, mask.word_from(column));
  tail.store(logits + last);
}

template <uint32_t Bytes, class Bits>
DECODEKIT_SIMD void fill_block(Bits* logits, uint32_t count, const MaskBlock& mask, Bits fill,
                               uint64_t ahead) {
  using V = Simd<Bits, Bytes>;
  constexpr uint32_t kFewBanned = 12;
  const uint32_t banned = allows_none(mask) ? count : count - count_allowed(mask);
  if (banned > 0) prefetch_lines(logits, count * sizeof(Bits), ahead);
  if (banned == kBlockColumns) {
    DECODEKIT_SIMD_UNROLL
    for (uint32_t column = 0; column < kBlockColumns; column += V::kLanes) {
      V::all(fill).store(logits + column);
    }
  } else if (banned > count * kFewBanned / kBlockColumns && count >= V::kLanes) {
    fill_by_vectors<Bytes>(logits, count, mask, fill);
  } else if (banned > 0) {
    fill_one_by_one(logits, count, mask, fill);
  }
}

struct Fill {
  template <uint32_t Bytes, class Bits>
  static DECODEKIT_SIMD void run(const Surveyed<FillJob<Bits>>& job, Range positions,
                                 Range columns) {
    const auto fill_row = [&](uint32_t position, Bits*,
                              uint64_t to_later_row) DECODEKIT_SIMD_LAMBDA {
      const TokenRow<Bits> row = locate(job, position);
      if (row.cols == 0) return;
      const RowMask mask{job, position, row.mask, Bytes};
      for (Stream<Bits> stream{columns, to_later_row}; stream.rest.size() > 0;) {
        stream.rest.begin = mask.skip_allowed(stream.rest);
        const Range block = stream.front(kBlockColumns);
        if (block.size() == 0) break;
        fill_block<smaller<uint32_t>(Bytes, kWordBits * sizeof(Bits))>(
            row.logits + block.begin, block.size(), mask.block(block), job.fill, stream.ahead());
        stream.rest.begin = block.end;
      }
    };
    for_each_row(job.logits, job.positions, job.cols, positions, fill_row);
  }
};

template <class Bits>
void execute(const Processor& processor, const Surveyed<FillJob<Bits>>& job) {
  const uint32_t tasks = processor.tasks_for(job.positions, uint64_t{job.cols} * sizeof(Bits));
  // A list may name a row twice, so its rows stay in one band lest two tasks write one logit.
  const bool may_repeat = is_given(job.logits.map.index) || job.logits.table != nullptr;
  const TaskGrid grid = TaskGrid::of(tasks, may_repeat ? 1 : job.positions, job.cols);
  processor.for_each_task(grid.tasks(), [&](uint32_t task) {
    const Bands bands{processor, job, grid.columns(task, job.cols), MaskUse::kFill};
    bands.for_each(grid.rows(task, Range{0, job.positions}),
                   [&](const auto& part, Range band, Range piece) {
                     dispatch<Fill>(processor.instructions, part, band, piece);
                   });
  });
}

}  // namespace decodekit::detail::cpu
