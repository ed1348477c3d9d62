// Routes a decoding step's few pairs by comparison, which is quicker than counting and scanning.
//
// A block transposes the experts of all the pairs into bit planes, so that a thread compares one
// expert with 32 pairs at once. Half the threads do so for a pair, and half for an expert.
#pragma once

#include "decodekit/core/jobs/routing.hpp"
#include "decodekit/grid/place.hpp"

namespace decodekit {
namespace detail {

template <class Id>
struct FewPairsParams {
  /// The entries of the permutation that each block writes.
  uint32_t block_entries;
  RouteJob<Id> job;
};

template <class Id, class TileShape>
struct FewPairsKernel {
  static DECODEKIT_CONSTANT uint32_t kThreads = TileShape::kThreads;
  static DECODEKIT_CONSTANT uint32_t kWords = TileShape::kItems;
  static DECODEKIT_CONSTANT uint32_t kMaxPairs = kWords * kWarpLanes;
  static DECODEKIT_CONSTANT uint32_t kBlockExperts = kThreads - kMaxPairs;
  /// Enough that the marks of dropped pairs stay above every expert, and the one after the last.
  static DECODEKIT_CONSTANT uint32_t kPlanes = 12;
  static_assert(kMaxExperts < low_bits(kPlanes) - 1, "the planes cannot tell all experts apart");
  using Params = FewPairsParams<Id>;
  using Planes = Array<Vector, kPlanes / kVectorWords>;

  struct Shared {
    Planes planes[kWords];
    /// The pairs that each start a padded block of their run.
    uint32_t starters[kWords];
  };

  /// Which of 32 pairs have a lower expert, and which have the same.
  struct Comparison {
    uint32_t lower;
    uint32_t same;
  };

  /// Each bit of an expert, repeated through a word.
  using Digits = Array<uint32_t, kPlanes>;

  static DECODEKIT_LANE_FUNCTION Digits digits_of(uint32_t expert) {
    Digits digits;
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < kPlanes; ++i)
      digits.at[i] = flagged_bits<uint32_t>(expert & low_bits(kPlanes), i);
    return digits;
  }

  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION Planes planes_of(Digits expert) {
    Planes planes;
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < kPlanes; ++i)
      planes.at[i / kVectorWords].word[i % kVectorWords] = Lanes::ballot(expert.at[i] != 0);
    return planes;
  }

  static DECODEKIT_LANE_FUNCTION uint32_t majority(uint32_t a, uint32_t b, uint32_t c) {
    return (c & (a | b)) | (a & b);
  }

  static DECODEKIT_LANE_FUNCTION Comparison compare(Planes planes, Digits expert) {
    uint32_t lower = 0;
    uint32_t at_most = kAllBits;
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < kPlanes; ++i) {
      // A higher bit that differs overrules the lower ones.
      const uint32_t other = element<uint32_t>(planes.at[i / kVectorWords], i % kVectorWords);
      lower = majority(expert.at[i], ~other, lower);
      at_most = majority(expert.at[i], ~other, at_most);
    }
    return {lower, at_most ^ lower};
  }

  /// Where an expert's run starts, and how many of its pairs have a number below the thread's rank.
  struct Run {
    uint32_t offset;
    uint32_t count;
  };

  /// Looks at the first `words` words of pairs. Every thread calls this.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION Run run_of(Lanes lanes, Digits expert, uint32_t words,
                                            uint32_t multiple, DECODEKIT_SHARED Shared& shared) {
    Array<uint32_t, kWords> lower{};
    Run found{0, 0};
    DECODEKIT_UNROLL
    for (uint32_t w = 0; w < kWords; ++w) {
      if (w >= words) break;
      const Comparison pairs = compare(shared.planes[w], expert);
      lower.at[w] = pairs.lower;
      found.offset += Lanes::popcount(pairs.lower);
      found.count +=
          Lanes::popcount(pairs.same & low_bits(distance_to(lanes.rank, w * kWarpLanes)));
    }
    if (multiple == 1) return found;

    const uint32_t starters = Lanes::ballot(padded(found.count, multiple) == found.count);
    if (warp_of(lanes) < kWords && lane_of(lanes) == 0) shared.starters[warp_of(lanes)] = starters;
    Lanes::barrier();
    found.offset = 0;
    DECODEKIT_UNROLL
    for (uint32_t w = 0; w < kWords; ++w)
      found.offset += multiple * Lanes::popcount(lower.at[w] & shared.starters[w]);
    return found;
  }

  static DECODEKIT_LANE_FUNCTION DECODEKIT_GLOBAL const Id* id_of(ExpertIds<Id> ids,
                                                                  uint32_t pair) {
    const uint32_t token = ids.stride == ids.slots ? 0 : pair / larger(ids.slots, 1U);
    return in_global_memory(ids.ids + token * ids.stride + (pair - token * ids.slots));
  }

  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void run(Lanes lanes, Place place, Params params,
                                          DECODEKIT_SHARED Shared& shared) {
    // This kernel is too short to hide the launch of the next behind its own work.
    Lanes::let_next_start();
    const RouteJob<Id> job = params.job;
    const uint32_t experts = job.ids.experts;
    const uint32_t warp = uniform_warp_of(lanes);
    const uint32_t words = ceil_div(job.pairs, kWarpLanes);
    const uint32_t first_entry = place.part * params.block_entries;
    const uint32_t entries = smaller(params.block_entries, distance_to(job.capacity, first_entry));
    const bool has_pair = warp < words;
    uint32_t expert = place.part * kBlockExperts + lanes.rank - kMaxPairs;
    const bool works = has_pair || (warp >= kWords && expert - lane_of(lanes) <= experts);
    DECODEKIT_GLOBAL const Id* own_id = id_of(job.ids, lanes.rank < job.pairs ? lanes.rank : 0);
    Digits digits = digits_of(expert);
    Lanes::await_inputs();

    if (has_pair) {
      const Id id = lanes.rank < job.pairs ? load(own_id) : Id{-1};
      const uint32_t live = live_rows(job.ids.count, job.ids.tokens) * job.ids.slots;
      expert = lanes.rank < live ? expert_of(id, experts) : kNoExpert;
      digits = digits_of(expert);
      const Planes planes = planes_of<Lanes>(digits);
      if (lane_of(lanes) == 0) shared.planes[warp] = planes;
    } else if (warp >= kWords) {
      // The pairs overwrite their entries after the barrier.
      DECODEKIT_UNROLL_BY(1)
      for (uint32_t i = lanes.rank - kMaxPairs; i < entries; i += kBlockExperts)
        job.permutation[first_entry + i] = -1;
    }
    Lanes::barrier();

    const Run own = run_of(lanes, digits, works ? words : 0, job.run_multiple, shared);
    if (lanes.rank < job.pairs) {
      const uint32_t spot = expert < experts ? own.offset + own.count : kAllBits;
      if (spot - first_entry < entries) job.permutation[spot] = static_cast<int32_t>(lanes.rank);
      if (place.part == 0) job.inverse[lanes.rank] = static_cast<int32_t>(spot);
    } else if (warp >= kWords) {
      if (expert < experts) job.counts[expert] = static_cast<int32_t>(own.count);
      if (expert < experts || (expert == experts && job.has_end_offset))
        job.offsets[expert] = static_cast<int32_t>(own.offset);
    }
    report_if(lanes, has_pair && expert == kFaultyExpert, job.error_word, kExpertIdFault);
  }
};

}  // namespace detail
}  // namespace decodekit
