#pragma once

#include "decodekit/grid/pack_bits.hpp"
#include "decodekit/grid/route_few.hpp"
#include "decodekit/grid/route_tokens.hpp"
#include "decodekit/schedule/launch.hpp"
#include "decodekit/schedule/tuning.hpp"

namespace decodekit::detail {

template <class TileShape, class Queue, class Id>
Status launch_packing(Queue& queue, const PackJob<Id>& job) {
  using Kernel = PackKernel<Id, TileShape>;
  return queue.template launch<Kernel>({ceil_div(job.bits.rows, Kernel::kThreads),
                                        ceil_div(words_per_row(job.bits), Kernel::kWords)},
                                       job);
}

template <class Asked, class Queue, class Id>
Status schedule(Queue& queue, const PackJob<Id>& job) {
  // Each part of a row reads all of the row's ids.
  if (words_per_row(job.bits) > tuning::PackTile::kItems) {
    return launch_packing<TileOr<Asked, tuning::WidePackTile>>(queue, job);
  }
  return launch_packing<TileOr<Asked, tuning::PackTile>>(queue, job);
}

/// Larger batches take longer to count, and more of them take longer to add up.
template <class Router, class CountTile>
uint32_t best_batch_shift(const RoutePlan& plan, uint32_t experts) {
  const auto cost = [&](uint32_t shift) {
    const uint64_t pairs = uint64_t{plan.share_pairs} << shift;
    return tuning::kCountingCost *
               ceil_div<uint64_t>(pairs, CountTile::kThreads * CountTile::kItems) +
           ceil_div(plan.shares, Router::kBatchesInFlight << shift) *
               ceil_div(experts, Router::kThreads);
  };
  uint32_t shift = 0;
  while (cost(shift + 1) < cost(shift)) ++shift;
  return shift;
}

template <class Asked, class Tuned, uint32_t Digits, class Queue, class Id>
Status launch_routing(Queue& queue, const RouteJob<Id>& job) {
  using TileShape = TileOr<Asked, Tuned>;
  using CountTile = TileOr<Asked, tuning::CountTile>;
  using Router = RouteKernel<Id, TileShape, Digits>;
  constexpr uint32_t kThreads = TileShape::kThreads;
  const uint32_t processors = queue.facts().processors;
  RoutePlan plan{};
  plan.share_pairs = round_up(std::max(ceil_div(job.pairs, processors), 1U), kThreads);
  plan.shares = ceil_div(job.pairs, plan.share_pairs);
  plan.batch_shift = best_batch_shift<Router, CountTile>(plan, job.ids.experts);
  plan.batches = ceil_div(plan.shares, 1U << plan.batch_shift);

  ScratchArena arena{queue.scratch()};
  const uint64_t counts = uint64_t{plan.batches} * job.ids.experts;
  if (job.pairs > tuning::max_pairs_in_one_launch(job.ids.experts) &&
      counts <= arena.room_for<uint32_t>()) {
    plan.batch_counts = arena.take<uint32_t>(counts);
    DECODEKIT_TRY(
        queue.template launch<CountKernel<Id, CountTile>>({1, plan.batches}, {plan, job}));
  }
  // A few pairs may leave many entries to be marked as unused, and a warp pads one run at a time.
  const uint32_t padded_runs = job.run_multiple == 1 ? 0 : job.ids.experts;
  const uint32_t markers = std::min(std::max((job.capacity - job.pairs) / (4 * kThreads) + 1,
                                             ceil_div(padded_runs, TileShape::kWarps)),
                                    processors);
  return queue.template launch<Router>({1, std::max(plan.shares, markers)}, {plan, job});
}

template <class TileShape, class Queue, class Id>
Status launch_few_pairs(Queue& queue, const RouteJob<Id>& job) {
  using Kernel = FewPairsKernel<Id, TileShape>;
  const uint32_t blocks =
      std::max(job.ids.experts / Kernel::kBlockExperts + 1,
               std::min(job.capacity / (4 * Kernel::kBlockExperts), queue.facts().processors));
  return queue.template launch<Kernel>({1, blocks}, {ceil_div(job.capacity, blocks), job});
}

template <class Asked, class Queue, class Id>
Status schedule(Queue& queue, const RouteJob<Id>& job) {
  using Usual = tuning::RouteTile;
  if constexpr (std::is_same_v<Asked, AutoTile>) {
    if (job.pairs <= FewPairsKernel<Id, tuning::FewestPairsTile>::kMaxPairs)
      return launch_few_pairs<tuning::FewestPairsTile>(queue, job);
    if (job.pairs <= FewPairsKernel<Id, tuning::FewPairsTile>::kMaxPairs)
      return launch_few_pairs<tuning::FewPairsTile>(queue, job);
  }
  if (job.ids.experts > kWarpLanes * kWarpLanes) {
    return launch_routing<Asked, tuning::ManyExpertsRouteTile, 3>(queue, job);
  }
  if (job.pairs > Usual::kThreads * Usual::kItems &&
      job.pairs <= tuning::max_pairs_in_one_launch(job.ids.experts)) {
    return launch_routing<Asked, tuning::DeepRouteTile, 2>(queue, job);
  }
  return launch_routing<Asked, Usual, 2>(queue, job);
}

}  // namespace decodekit::detail
