#pragma once

#include "decodekit/grid/masked_fill.hpp"
#include "decodekit/schedule/batches.hpp"
#include "decodekit/schedule/rows.hpp"

namespace decodekit::detail {

template <class TileShape, RowLength Length, Masking Kind, class Queue, class Bits>
Status launch_fill(Queue& queue, const FillJob<Bits>& job, const Batches& batches, RowShape shape) {
  using Kernel = FillKernel<Bits, TileShape, Length, Kind>;
  RowLaunch launch = short_rows_launch<Kernel>(shape, queue.facts());
  if constexpr (Length == RowLength::kLong)
    launch.grid = {shape.rows, ceil_div(blocks_to_cover<Kernel>(shape), Kernel::kDepth)};
  launch.plan.prefetched_chunks = shape.bytes() <= tuning::kTinyCallBytes ? kAllBits : 0;
  return batches.launch<Kernel>(queue, launch.grid, {launch.plan, job});
}

template <class Asked, class Queue, class Bits>
Status schedule(Queue& queue, FillJob<Bits> job) {
  ScratchArena arena{queue.scratch()};
  DECODEKIT_TRY(stage(queue, arena, job.logits, job.positions));
  DECODEKIT_TRY(stage(queue, arena, job.masks, job.positions));
  const Batches batches{job, InactiveMask::kSkipsRow, queue.facts(), arena, 0};
  const RowShape shape = row_shape(job.logits.base, job.logits.stride, batches.rows(), job.cols);
  if (batches.need_token_map()) {
    return launch_fill<TileOr<Asked, tuning::TokenMapTile<256, Bits>>, RowLength::kLong,
                       Masking::kTokenMap>(queue, job, batches, shape);
  }
  if (has_short_rows(shape, queue.facts())) {
    return launch_fill<TileOr<Asked, tuning::ShortRowTile<Bits>>, RowLength::kShort,
                       Masking::kPlain>(queue, job, batches, shape);
  }
  return launch_fill<TileOr<Asked, tuning::FillTile<Bits>>, RowLength::kLong, Masking::kPlain>(
      queue, job, batches, shape);
}

}  // namespace decodekit::detail
