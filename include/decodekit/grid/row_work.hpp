// How the kernels over rows of logits divide their work.
#pragma once

#include "decodekit/grid/place.hpp"
#include "decodekit/warp/chunk_mask.hpp"

namespace decodekit {
namespace detail {

/// A long row gets a group of blocks; a short row gets a warp or less.
enum class RowLength : uint8_t { kLong, kShort };

/// Which mask a kernel is compiled for.
enum class Masking : uint8_t { kNone, kPlain, kTokenMap };

/// How many chunks a warp takes in a round.
template <class TileShape>
DECODEKIT_FUNCTION constexpr uint32_t depth_of(RowLength length, Masking kind) {
  return length == RowLength::kLong && kind == Masking::kPlain ? mask_depth<TileShape>() : 1;
}

struct RowPlan {
  /// The lanes for a short row, as a power of two.
  uint8_t team_shift;

  /// Whether a copied row may be aligned differently from its copy.
  bool rows_may_lag;

  /// In the first so many groups, a warp prefetches its first chunk of logits if it is among the
  /// row's first so many.
  uint32_t prefetching_groups;
  uint32_t prefetched_chunks;

  /// The groups before this one leave it to their end to let the next kernel start. Saying so takes
  /// a GPU as long as starting a block does, and they would be over by then anyway.
  uint32_t last_wave;

  /// Where the launch starts among the positions of its job.
  uint32_t first_position;
};

template <class Job>
struct RowParams {
  RowPlan plan;
  Job job;
};

struct RowShare {
  uint32_t position;
  Team team;
  bool is_in_last_wave;
};

/// With `Interleaved`, neighbouring chunks of a long row go to different blocks. That evens out
/// the work of blocks that wait for each other.
template <class TileShape, RowLength Length, bool Interleaved, class Lanes>
DECODEKIT_LANE_FUNCTION RowShare row_share(Lanes lanes, Place place, RowPlan plan) {
  const bool is_in_last_wave = place.group >= plan.last_wave;
  if constexpr (Length == RowLength::kShort) {
    const uint32_t team_lanes = 1U << plan.team_shift;
    const uint32_t first =
        plan.first_position + place.group * (TileShape::kThreads >> plan.team_shift);
    return {first + (lanes.rank >> plan.team_shift),
            {lanes.rank & (team_lanes - 1), team_lanes, 0, 1},
            is_in_last_wave};
  } else {
    const uint32_t warp = uniform_warp_of(lanes);
    const uint32_t first_chunk =
        Interleaved ? warp * place.parts + place.part : place.part * TileShape::kWarps + warp;
    return {plan.first_position + place.group,
            {lane_of(lanes), kWarpLanes, first_chunk, TileShape::kWarps * place.parts},
            is_in_last_wave};
  }
}

DECODEKIT_FUNCTION bool leads(Team team) { return team.lane == 0 && team.first_chunk == 0; }

}  // namespace detail
}  // namespace decodekit
