#pragma once

#include "decodekit/grid/verify_draft.hpp"
#include "decodekit/schedule/row_scan.hpp"

namespace decodekit::detail {

template <class Kernel>
Grid warp_per_item(uint32_t items) {
  return {ceil_div(items, Kernel::kThreads / kWarpLanes)};
}

template <class Asked, class Queue, class Format, class Masks, class Transform>
Status schedule(Queue& queue, ArgmaxJob<Format, Masks, Transform> job) {
  ScratchArena arena{queue.scratch()};
  DECODEKIT_TRY(stage(queue, arena, job.logits, job.positions));
  DECODEKIT_TRY(stage(queue, arena, job.masks, job.positions));
  RowScan scan{queue, arena, job, false};
  DECODEKIT_TRY(scan.template launch<Asked>());
  if (scan.results().candidates == nullptr) return {};
  using Kernel = CombineKernel<decltype(job)>;
  return queue.template launch<Kernel>(warp_per_item<Kernel>(job.positions),
                                       {{}, scan.results(), job});
}

template <class Asked, class Queue, class Format>
Status schedule(Queue& queue, VerifyJob<Format> job) {
  SelectJob<Format>& select = job.select;
  ScratchArena arena{queue.scratch()};
  DECODEKIT_TRY(stage(queue, arena, select.logits, select.positions));
  DECODEKIT_TRY(stage(queue, arena, select.masks, select.positions));
  if (select.positions > arena.room_for<Candidate>()) {
    return invalid("logits: ", select.positions,
                   " rows, but the queue's scratch has room to verify ",
                   arena.room_for<Candidate>());
  }
  RowScan scan{queue, arena, select, true};
  if (select.positions > 0) DECODEKIT_TRY(scan.template launch<Asked>());
  return queue.template launch<VerifyKernel>(
      warp_per_item<VerifyKernel>(job.requests.count),
      {job.requests, select.positions, scan.results(), select.masks, select.error_word});
}

template <class Asked, class Queue>
Status schedule(Queue& queue, const KeysJob& job) {
  return queue.template launch<KeysKernel>({ceil_div(job.positions, KeysKernel::kThreads)}, job);
}

}  // namespace decodekit::detail
