// Each block places a consecutive share of the pairs. A pair's place is its expert's offset, plus
// that expert's pairs in earlier shares, plus a vertical popcount over the pairs ahead of it.
//
// For a small batch each block counts all the shares itself, which takes one launch. For a large
// one, CountKernel leaves each share's counts in scratch memory first.
#pragma once

#include "decodekit/core/jobs/routing.hpp"
#include "decodekit/grid/place.hpp"
#include "decodekit/warp/transpose.hpp"

namespace decodekit {
namespace detail {

struct RoutePlan {
  /// A multiple of the block size.
  uint32_t share_pairs;
  uint32_t shares;
  /// CountKernel counts batches of 2^batch_shift shares.
  uint32_t batch_shift;
  uint32_t batches;
  /// If set: batches x experts.
  DECODEKIT_GLOBAL uint32_t* batch_counts;
};

template <class Id>
struct RouteParams {
  RoutePlan plan;
  RouteJob<Id> job;
};

/// The ids of `Count` pairs that lie `Spacing` apart, with -1 for those at or past `end`.
template <uint32_t Count, uint32_t Spacing, class Id>
DECODEKIT_LANE_FUNCTION Array<Id, Count> load_ids(ExpertIds<Id> ids, uint32_t pair, uint32_t end) {
  Array<Id, Count> loaded;
  const uint32_t pairs_left = distance_to(end, pair);
  if (ids.stride == ids.slots) {
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < Count; ++i) {
      loaded.at[i] = i * Spacing < pairs_left ? load(ids.ids + pair + i * Spacing) : Id{-1};
    }
  } else {
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < Count; ++i, pair += Spacing) {
      loaded.at[i] =
          i * Spacing < pairs_left ? id_at(ids, pair / ids.slots, pair % ids.slots) : Id{-1};
    }
  }
  return loaded;
}

/// Counts the pairs from `first` up to `end` by expert: those below `split` in `counts`, and the
/// others kMaxExperts + 1 further on. Ids that name no expert go to the counter after the last.
template <class TileShape, class Lanes, class Id>
DECODEKIT_LANE_FUNCTION void count_pairs(Lanes lanes, ExpertIds<Id> ids, uint32_t first,
                                         uint32_t split, uint32_t end,
                                         DECODEKIT_SHARED uint32_t* counts) {
  constexpr uint32_t kThreads = TileShape::kThreads;
  for (; first < end; first += TileShape::kItems * kThreads) {
    const auto loaded = load_ids<TileShape::kItems, kThreads>(ids, first + lanes.rank, end);
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < TileShape::kItems; ++i) {
      const uint32_t expert = smaller(expert_of(loaded.at[i], ids.experts), ids.experts);
      Lanes::atomic_add(counts + (first + i * kThreads < split ? 0 : kMaxExperts + 1) + expert, 1);
    }
  }
}

template <class Id, class TileShape>
struct CountKernel {
  static DECODEKIT_CONSTANT uint32_t kThreads = TileShape::kThreads;
  using Params = RouteParams<Id>;

  struct Shared {
    uint32_t counts[kMaxExperts + 1];
  };

  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void run(Lanes lanes, Place place, Params params,
                                          DECODEKIT_SHARED Shared& shared) {
    const ExpertIds<Id> ids = params.job.ids;
    const uint32_t batch_pairs = params.plan.share_pairs << params.plan.batch_shift;
    const uint32_t first = place.part * batch_pairs;
    DECODEKIT_UNROLL_BY(1)
    for (uint32_t e = lanes.rank; e <= ids.experts; e += kThreads) shared.counts[e] = 0;
    Lanes::barrier();

    Lanes::await_inputs();
    const uint32_t end = smaller(first + batch_pairs, live_rows(ids.count, ids.tokens) * ids.slots);
    count_pairs<TileShape>(lanes, ids, first, kAllBits, end, shared.counts);
    Lanes::barrier();
    DECODEKIT_UNROLL_BY(1)
    for (uint32_t e = lanes.rank; e < ids.experts; e += kThreads) {
      params.plan.batch_counts[place.part * ids.experts + e] = shared.counts[e];
    }
  }
};

/// `Digits` is how many base-32 digits an expert's number has.
template <class Id, class TileShape, uint32_t Digits>
struct RouteKernel {
  static DECODEKIT_CONSTANT uint32_t kThreads = TileShape::kThreads;
  static DECODEKIT_CONSTANT uint32_t kWarps = TileShape::kWarps;
  static DECODEKIT_CONSTANT uint32_t kOthers = kMaxExperts + 1;
  using Params = RouteParams<Id>;

  struct Shared {
    /// Per expert, its pairs in earlier shares and, from kOthers on, its other pairs, or all of
    /// them if they come in batches. They then become the place of its next pair and the place
    /// after its last.
    uint32_t counts[2 * kOthers];
    uint32_t warp_sums[kWarps];
    /// The lanes of each warp whose expert has a given digit.
    uint32_t lanes_with[Digits][kWarps][kWarpLanes];
  };

  static DECODEKIT_CONSTANT uint32_t kBatchesInFlight = 16;
  using BatchCounts = Array<uint32_t, kBatchesInFlight>;

  /// An expert's counts in the batches from `first` up.
  static DECODEKIT_LANE_FUNCTION BatchCounts load_batches(Params params, uint32_t first,
                                                          uint32_t expert) {
    const uint32_t experts = params.job.ids.experts;
    const uint32_t batches = expert < experts ? params.plan.batches - first : 0;
    DECODEKIT_GLOBAL const uint32_t* from = params.plan.batch_counts + first * experts + expert;
    BatchCounts counts;
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < kBatchesInFlight; ++i)
      counts.at[i] = i < batches ? from[i * experts] : 0;
    return counts;
  }

  /// Adds the batches to the shared counts. `counts` is the first load, which is in flight already.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void add_batches(Lanes lanes, Params params, uint32_t own_batch,
                                                  BatchCounts counts,
                                                  DECODEKIT_SHARED Shared& shared) {
    DECODEKIT_UNROLL_BY(1)
    for (uint32_t expert = lanes.rank; expert < params.job.ids.experts; expert += kThreads) {
      uint32_t earlier = 0;
      uint32_t all = 0;
      DECODEKIT_UNROLL_BY(1)
      for (uint32_t first = 0; first < params.plan.batches; first += kBatchesInFlight) {
        if (first != 0 || expert != lanes.rank) counts = load_batches(params, first, expert);
        DECODEKIT_UNROLL
        for (uint32_t i = 0; i < kBatchesInFlight; ++i) {
          earlier += first + i < own_batch ? counts.at[i] : 0;
          all += counts.at[i];
        }
      }
      Lanes::atomic_add(shared.counts + expert, earlier);
      shared.counts[kOthers + expert] = all;
    }
  }

  /// Turns the counts into places, and returns the end of the last run.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION uint32_t lay_out_runs(Lanes lanes, Place place, Params params,
                                                       DECODEKIT_SHARED Shared& shared) {
    const RouteJob<Id> job = params.job;
    const uint32_t lane = lane_of(lanes);
    uint32_t end = 0;
    uint32_t first = 0;
    do {
      const uint32_t expert = first + lanes.rank;
      const bool is_expert = expert < job.ids.experts;
      const uint32_t earlier = is_expert ? shared.counts[expert] : 0;
      const uint32_t others = is_expert ? shared.counts[kOthers + expert] : 0;
      const uint32_t count = params.plan.batch_counts != nullptr ? others : earlier + others;
      const uint32_t run = padded(count, job.run_multiple);
      const uint32_t through_lane = Lanes::inclusive_sum(run);
      if (lane == kWarpLanes - 1) shared.warp_sums[warp_of(lanes)] = through_lane;
      Lanes::barrier();

      const uint32_t warp_sum = lane < kWarps ? shared.warp_sums[lane] : 0;
      const uint32_t offset =
          end + Lanes::warp_sum(lane < warp_of(lanes) ? warp_sum : 0) + through_lane - run;
      end += Lanes::warp_sum(warp_sum);
      if (is_expert) {
        shared.counts[expert] = offset + earlier;
        shared.counts[kOthers + expert] = offset + count;
        if (place.part == 0) {
          job.counts[expert] = static_cast<int32_t>(count);
          job.offsets[expert] = static_cast<int32_t>(offset);
        }
      }
      Lanes::barrier();
      first += kThreads;
    } while (first < job.ids.experts);
    return end;
  }

  static DECODEKIT_LANE_FUNCTION uint32_t digit(uint32_t expert, uint32_t i) {
    return expert >> (5 * i) & (kWarpLanes - 1);
  }

  /// The pairs form a bit matrix with a column per expert. Its transpose is kept in factors, one
  /// per digit, so that its size does not depend on the number of experts.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void post_experts(Lanes lanes, uint32_t expert, uint32_t experts,
                                                   DECODEKIT_SHARED Shared& shared) {
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < Digits; ++i) {
      shared.lanes_with[i][warp_of(lanes)][lane_of(lanes)] =
          transpose_bits(lanes, expert < experts ? 1U << digit(expert, i) : 0);
    }
  }

  /// How many threads of lower rank posted the same expert.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION uint32_t rank_among_peers(Lanes lanes, uint32_t expert,
                                                           DECODEKIT_SHARED Shared& shared) {
    uint32_t rank = 0;
    DECODEKIT_UNROLL
    for (uint32_t warp = 0; warp < kWarps; ++warp) {
      uint32_t peers = low_bits(distance_to(lanes.rank, warp * kWarpLanes));
      DECODEKIT_UNROLL
      for (uint32_t i = 0; i < Digits; ++i) peers &= shared.lanes_with[i][warp][digit(expert, i)];
      rank += Lanes::popcount(peers);
    }
    return rank;
  }

  /// All the blocks together write -1 after each run and after the last.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void mark_unused(Lanes lanes, Place place, RouteJob<Id> job,
                                                  uint32_t end, DECODEKIT_SHARED Shared& shared) {
    if (job.has_end_offset && place.part == 0 && lanes.rank == 0) {
      job.offsets[job.ids.experts] = static_cast<int32_t>(end);
    }
    DECODEKIT_UNROLL_BY(1)
    for (uint32_t i = end + place.part * kThreads + lanes.rank; i < job.capacity;
         i += place.parts * kThreads) {
      job.permutation[i] = -1;
    }
    if (job.run_multiple == 1) return;
    DECODEKIT_UNROLL_BY(1)
    for (uint32_t expert = place.part * kWarps + warp_of(lanes); expert < job.ids.experts;
         expert += place.parts * kWarps) {
      const uint32_t used = shared.counts[kOthers + expert];
      const uint32_t run_end = padded(used, job.run_multiple);
      DECODEKIT_UNROLL_BY(1)
      for (uint32_t i = used + lane_of(lanes); i < run_end; i += kWarpLanes)
        job.permutation[i] = -1;
    }
  }

  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void run(Lanes lanes, Place place, Params params,
                                          DECODEKIT_SHARED Shared& shared) {
    const RoutePlan plan = params.plan;
    const RouteJob<Id> job = params.job;
    const ExpertIds<Id> ids = job.ids;
    DECODEKIT_UNROLL_BY(1)
    for (uint32_t e = lanes.rank; e <= ids.experts; e += kThreads) {
      shared.counts[e] = 0;
      shared.counts[kOthers + e] = 0;
    }
    // Blocks past the last share only help to mark the unused entries.
    const uint32_t share = smaller(place.part, plan.shares);
    uint32_t first = share * plan.share_pairs;
    const uint32_t end = smaller(first + plan.share_pairs, job.pairs);
    const bool has_batches = plan.batch_counts != nullptr;
    const uint32_t uncounted =
        has_batches ? (share >> plan.batch_shift << plan.batch_shift) * plan.share_pairs : 0;
    Lanes::barrier();
    Lanes::await_inputs();

    const uint32_t live = live_rows(ids.count, ids.tokens) * ids.slots;
    auto own = load_ids<2, kThreads>(ids, first + lanes.rank, smaller(end, live));
    BatchCounts batched{};
    if (has_batches) batched = load_batches(params, 0, lanes.rank);
    count_pairs<TileShape>(lanes, ids, uncounted, first, has_batches ? smaller(first, live) : live,
                           shared.counts);
    if (has_batches) add_batches(lanes, params, share >> plan.batch_shift, batched, shared);
    uint32_t expert = expert_of(own.at[0], ids.experts);
    post_experts(lanes, expert, ids.experts, shared);
    Lanes::barrier();
    uint32_t rank = rank_among_peers(lanes, expert, shared);
    const uint32_t runs_end = lay_out_runs(lanes, place, params, shared);

    bool faulty = false;
    while (true) {
      const uint32_t pair = first + lanes.rank;
      const bool is_routed = expert < ids.experts;
      const uint32_t spot = is_routed ? shared.counts[expert] + rank : kAllBits;
      if (is_routed) job.permutation[spot] = static_cast<int32_t>(pair);
      if (pair < end) job.inverse[pair] = static_cast<int32_t>(spot);
      faulty |= expert == kFaultyExpert;
      first += kThreads;
      if (first >= end) break;

      own = {{own.at[1], load_ids<1, 0>(ids, pair + 2 * kThreads, smaller(end, live)).at[0]}};
      Lanes::barrier();
      if (is_routed) Lanes::atomic_add(shared.counts + expert, 1);
      expert = expert_of(own.at[0], ids.experts);
      post_experts(lanes, expert, ids.experts, shared);
      Lanes::barrier();
      rank = rank_among_peers(lanes, expert, shared);
    }
    mark_unused(lanes, place, job, runs_end, shared);
    report_if(lanes, faulty, job.error_word, kExpertIdFault);
  }
};

}  // namespace detail
}  // namespace decodekit
