#pragma once

#include "decodekit/grid/prefetch.hpp"
#include "decodekit/grid/row_work.hpp"
#include "decodekit/warp/copy_row.hpp"

namespace decodekit {
namespace detail {

template <class Copy, class TileShape, RowLength Length>
struct GatherKernel {
  static DECODEKIT_CONSTANT uint32_t kThreads = TileShape::kThreads;
  static DECODEKIT_CONSTANT uint32_t kVectors = vectors_per_thread<TileShape, typename Copy::Out>();
  static DECODEKIT_CONSTANT uint32_t kRegisters = 32 + 8 * kVectors;
  using Params = RowParams<GatherJob<Copy>>;
  using Shared = NoShared;

  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void run(Lanes lanes, Place place, Params params,
                                          DECODEKIT_SHARED Shared& /*shared*/) {
    const GatherJob<Copy> job = params.job;
    const RowShare share = row_share<TileShape, Length, false>(lanes, place, params.plan);
    const Team team = share.team;
    const auto to = job.out + share.position * job.out_stride;
    const RowSplit split = split_output(team, to, job.units, params.plan.rows_may_lag);
    const uint32_t first = team.first_chunk * kVectors * team.lanes;
    const bool has_work = first < split.vectors || edges_for<kVectors>(team, split, first) != 0;
    if (share.position >= job.positions || !has_work) return;
    prefetch_lookup(lanes, leads(team), job.logits, share.position);
    Lanes::await_inputs();

    const auto from = find_row(job.logits, share.position);
    if (from.row >= 0) {
      copy_chunks<kVectors, Copy>(lanes, team, in_global_memory(from.data), to, split);
    } else {
      set_chunks<kVectors>(lanes, team, to, split, job.fill);
      report_if(lanes, from.row == kFaultyRow && leads(team), job.error_word, kLogitsRowFault);
    }
  }
};

}  // namespace detail
}  // namespace decodekit
