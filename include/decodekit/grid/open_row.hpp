// The first and the last step of a kernel over a row and its mask.
#pragma once

#include "decodekit/core/token_row.hpp"
#include "decodekit/grid/prefetch.hpp"
#include "decodekit/grid/row_work.hpp"

namespace decodekit {
namespace detail {

DECODEKIT_FUNCTION bool is_indirect(NoMask /*masks*/) { return false; }
DECODEKIT_FUNCTION bool is_indirect(MaskSource masks) { return masks.rows.indirect; }

template <Masking Kind, class Masks>
DECODEKIT_FUNCTION auto mask_for(Masks masks, MaskRow row) {
  if constexpr (Kind == Masking::kNone) {
    return NoMask{};
  } else if constexpr (Kind == Masking::kPlain) {
    return row;
  } else {
    return MappedMaskRow{row, masks.map};
  }
}

/// A TokenRow as words, since shared memory takes no type with initialisers.
DECODEKIT_CONSTANT uint32_t kRowWords = sizeof(TokenRow<uint32_t>) / sizeof(uint32_t);
using PostedRow = Array<uint32_t, kRowWords>;

/// Waits for the previous kernel, and then follows the maps.
template <class Lanes, class Job>
DECODEKIT_LANE_FUNCTION auto look_up(Lanes lanes, bool prefetches, Job job, uint32_t position) {
  prefetch_lookup(lanes, prefetches, job.logits, position);
  Lanes::await_inputs();
  return locate(job, position);
}

/// A lookup takes as many instructions as a chunk, so one thread does it for a whole block.
template <class Lanes, class Job>
DECODEKIT_LANE_FUNCTION auto look_up_once(Lanes lanes, Job job, uint32_t position,
                                          DECODEKIT_SHARED PostedRow& posted) {
  if (lanes.rank == 0) posted = bit_cast<PostedRow>(look_up(lanes, true, job, position));
  Lanes::barrier();
  // The shuffles show the compiler that all lanes get the same row.
  const uint32_t mine = posted.at[smaller(lane_of(lanes), kRowWords - 1)];
  PostedRow words;
  DECODEKIT_UNROLL
  for (uint32_t i = 0; i < kRowWords; ++i) words.at[i] = Lanes::shuffle(mine, i);
  return bit_cast<decltype(locate(job, position))>(words);
}

/// Locates a team's row and starts its prefetches. It waits for the previous kernel only if it has
/// to read memory, so the caller must still do that.
template <uint32_t Vectors, RowLength Length, Masking Kind, class Lanes, class Job>
DECODEKIT_LANE_FUNCTION auto open_row(Lanes lanes, RowShare share, RowPlan plan, Job job,
                                      DECODEKIT_SHARED PostedRow& posted) {
  const Team team = share.team;
  const uint32_t position = smaller(share.position, job.positions - 1);
  decltype(locate(job, position)) row;
  // The direct call is kept apart so that it compiles to a multiplication.
  if (!job.logits.indirect && !is_indirect(job.masks)) {
    row = locate(job, position);
  } else {
    if constexpr (Kind != Masking::kNone) {
      // A mask that needs no lookup can be on its way meanwhile.
      if (!is_indirect(job.masks)) {
        const MaskRow mask = mask_row(job.masks, find_row(job.masks.rows, position));
        prefetch_mask(lanes, team, mask_for<Kind>(job.masks, mask), job.cols);
      }
    }
    if constexpr (Length == RowLength::kLong) {
      row = look_up_once(lanes, job, position, posted);
    } else {
      row = look_up(lanes, leads(team), job, position);
    }
  }
  if (share.position >= job.positions) row.cols = 0;
  row.logits = in_global_memory(row.logits);
  row.mask.words = in_global_memory(row.mask.words);

  if constexpr (Kind != Masking::kNone)
    prefetch_mask(lanes, team, mask_for<Kind>(job.masks, row.mask), row.cols);
  if (team.first_chunk < plan.prefetched_chunks)
    prefetch_first_chunk<Vectors>(lanes, team, row.logits, row.cols);
  return row;
}

/// Reports the faults of a row. Every thread calls this last.
template <Masking Kind, class Lanes, class Job>
DECODEKIT_LANE_FUNCTION void close_row(Lanes lanes, RowShare share, Job job, uint32_t row_fault) {
  const Team team = share.team;
  uint32_t fault = leads(team) ? row_fault : kNoFault;
  if constexpr (Kind == Masking::kTokenMap) {
    // The map is the same for all rows, so the rows take turns at checking its chunks.
    constexpr uint32_t kAtOnce = 8;
    constexpr uint32_t kColumns = kAtOnce * kWarpLanes;
    const uint32_t first_column = job.masks.first_column;
    const uint64_t step = uint64_t{job.positions} * team.chunk_step * kColumns;
    DECODEKIT_UNROLL_BY(1)
    for (uint64_t column =
             (uint64_t{share.position} * team.chunk_step + team.first_chunk) * kColumns;
         column < job.cols; column += step) {
      const auto tokens = tokens_of<kAtOnce>(
          job.masks.map, first_column + static_cast<uint32_t>(column) + team.lane, kWarpLanes,
          first_column + job.cols - 1);
      DECODEKIT_UNROLL
      for (uint32_t i = 0; i < kAtOnce; ++i)
        fault |= is_faulty_token(job.masks, tokens.at[i]) ? kTokenMapFault : kNoFault;
    }
  }
  report_if(lanes, true, job.error_word, fault);
}

}  // namespace detail
}  // namespace decodekit
