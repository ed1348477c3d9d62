// Reads and checks expert ids.
#pragma once

#include "decodekit/backend/cpu/prefetch.hpp"
#include "decodekit/backend/cpu/processor.hpp"
#include "decodekit/core/jobs/routing.hpp"

namespace decodekit::detail::cpu {

/// Calls `use(i, fetch(i))` for each `i` below `count`. A load may have to wait until the address
/// of every earlier store is known, so several are fetched before the first is used.
template <class Fetch, class Use>
DECODEKIT_SIMD void fetch_in_groups(uint64_t count, Fetch fetch, Use use) {
  constexpr uint32_t kGroup = 8;
  uint64_t first = 0;
  for (; first + kGroup <= count; first += kGroup) {
    decltype(fetch(first)) fetched[kGroup];
    DECODEKIT_SIMD_UNROLL
    for (uint32_t i = 0; i < kGroup; ++i) fetched[i] = fetch(first + i);
    DECODEKIT_SIMD_UNROLL
    for (uint32_t i = 0; i < kGroup; ++i) use(first + i, fetched[i]);
  }
  for (; first < count; ++first) use(first, fetch(first));
}

/// The ids of the live tokens, as runs of adjacent ones.
template <class Id>
struct IdRuns {
  /// Ids without gaps make a single run.
  static IdRuns of(const ExpertIds<Id>& ids) {
    const uint32_t tokens = live_rows(ids.count, ids.tokens);
    if (ids.stride == ids.slots) return {ids.ids, 0, 1, uint64_t{tokens} * ids.slots};
    return {ids.ids, ids.stride, tokens, ids.slots};
  }

  /// Calls `visit(pair, ids, size)` for short pieces of the runs, in order.
  template <class Visit>
  void for_each_piece(Visit visit) const {
    constexpr uint64_t kPiece = 512;
    for (uint32_t run = 0; run < count; ++run) {
      for (uint64_t i = 0; i < length; i += kPiece)
        visit(run * length + i, first + run * stride + i, smaller(kPiece, length - i));
    }
  }

  const Id* first;
  int64_t stride;
  uint32_t count;
  uint64_t length;
};

/// Whether any id is faulty. The sound ones form an interval, so the two extremes decide.
struct HasFaultyId {
  template <uint32_t Bytes, class Id>
  static DECODEKIT_SIMD bool run(const ExpertIds<Id>& ids) {
    using V = Simd<Id, Bytes>;
    const auto runs = IdRuns<Id>::of(ids);
    V lowest{};
    V highest{};
    bool found = false;
    for (uint32_t number = 0; number < runs.count; ++number) {
      const Id* first = runs.first + number * runs.stride;
      uint64_t i = 0;
      for (; i + V::kLanes <= runs.length; i += V::kLanes) {
        prefetch(first + i, kLookAheadBytes);
        lowest = lane_min(lowest, V::load(first + i));
        highest = lane_max(highest, V::load(first + i));
      }
      for (; i < runs.length; ++i)
        found |= expert_of(load(first + i), ids.experts) == kFaultyExpert;
    }
    const auto least = static_cast<Id>(~overall_max(~lowest).lanes[0]);
    const Id most = overall_max(highest).lanes[0];
    return found || expert_of(least, ids.experts) == kFaultyExpert ||
           expert_of(most, ids.experts) == kFaultyExpert;
  }
};

/// The expert that an id names, if it is below their number. expert_of() also tells why not.
template <class Id>
DECODEKIT_SIMD uint64_t expert_in(Id id) {
  return static_cast<uint64_t>(int64_t{id});
}

}  // namespace decodekit::detail::cpu
