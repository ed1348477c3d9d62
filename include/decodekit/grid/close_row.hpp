// The last step of a kernel over a row and its mask.
#pragma once

#include "decodekit/grid/row_work.hpp"

namespace decodekit {
namespace detail {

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
