#pragma once

#include "decodekit/grid/gather_rows.hpp"
#include "decodekit/schedule/rows.hpp"

namespace decodekit::detail {

template <class TileShape, RowLength Length, class Queue, class Copy>
Status launch_gather(Queue& queue, const GatherJob<Copy>& job, RowShape shape) {
  using Kernel = GatherKernel<Copy, TileShape, Length>;
  const bool may_lag =
      !rows_are_aligned(job.logits.base, job.logits.stride, sizeof(SourcePack<Copy>)) ||
      !rows_are_aligned(job.out, job.out_stride, kVectorBytes);
  shape.may_have_edges |= may_lag;
  RowLaunch launch = short_rows_launch<Kernel>(shape, queue.facts());
  if constexpr (Length == RowLength::kLong)
    launch.grid = {shape.rows, blocks_to_cover<Kernel>(shape)};
  launch.plan.rows_may_lag = may_lag;
  return queue.template launch<Kernel>(launch.grid, {launch.plan, job});
}

template <class Asked, class Queue, class Copy>
Status schedule(Queue& queue, GatherJob<Copy> job) {
  using Out = typename Copy::Out;

  ScratchArena arena{queue.scratch()};
  DECODEKIT_TRY(stage(queue, arena, job.logits, job.positions));
  const RowShape shape = row_shape(job.out, job.out_stride, job.positions, job.units);
  if (has_short_rows(shape, queue.facts()))
    return launch_gather<TileOr<Asked, tuning::ShortRowTile<Out>>, RowLength::kShort>(queue, job,
                                                                                      shape);
  if (shape.bytes() <= tuning::kTinyCallBytes) {
    return launch_gather<TileOr<Asked, tuning::SmallCopyTile<Out>>, RowLength::kLong>(queue, job,
                                                                                      shape);
  }
  return launch_gather<TileOr<Asked, tuning::CopyTile<Out>>, RowLength::kLong>(queue, job, shape);
}

}  // namespace decodekit::detail
