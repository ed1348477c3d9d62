// The two operations on top-k expert ids.
#pragma once

#include "decodekit/core/fault.hpp"
#include "decodekit/core/jobs/vertical_popcount.hpp"

namespace decodekit {

/// The most experts that route_tokens takes: each has two counters in shared memory.
DECODEKIT_CONSTANT uint32_t kMaxExperts = 2048;

namespace detail {

template <class Id>
struct ExpertIds {
  DECODEKIT_GLOBAL const Id* ids;
  int64_t stride;
  uint32_t tokens;
  uint32_t slots;
  uint32_t experts;
  /// Tokens at or past this optional count name no expert.
  IntArray count;
};

DECODEKIT_CONSTANT uint32_t kNoExpert = kAllBits;
DECODEKIT_CONSTANT uint32_t kFaultyExpert = kAllBits - 1;

/// The expert that an id names, or one of two marks that lie above every expert.
template <class Id>
DECODEKIT_FUNCTION uint32_t expert_of(Id id, uint32_t experts) {
  if (id >= 0 && id < static_cast<int32_t>(experts)) return static_cast<uint32_t>(id);
  return id == -1 ? kNoExpert : kFaultyExpert;
}

template <class Id>
DECODEKIT_FUNCTION Id id_at(ExpertIds<Id> ids, uint32_t token, uint32_t slot) {
  return load(ids.ids + token * ids.stride + slot);
}

template <class Id>
struct PackJob {
  ExpertIds<Id> ids;
  BitGrid<uint32_t> bits;
  DECODEKIT_GLOBAL uint32_t* error_word;
};

/// Pair `token * slots + slot` is what the permutation holds and the inverse is indexed by.
template <class Id>
struct RouteJob {
  ExpertIds<Id> ids;
  uint32_t pairs;
  uint32_t run_multiple;
  DECODEKIT_GLOBAL int32_t* counts;
  DECODEKIT_GLOBAL int32_t* offsets;
  /// Whether `offsets` has one more entry, for the end of the last run.
  bool has_end_offset;
  DECODEKIT_GLOBAL int32_t* permutation;
  uint32_t capacity;
  DECODEKIT_GLOBAL int32_t* inverse;
  DECODEKIT_GLOBAL uint32_t* error_word;
};

/// The length of an expert's run. The usual multiples are spared a division.
DECODEKIT_FUNCTION uint32_t padded(uint32_t count, uint32_t multiple) {
  const bool is_power_of_two = (multiple & (multiple - 1)) == 0;
  return is_power_of_two ? (count + multiple - 1) & (0 - multiple) : round_up(count, multiple);
}

}  // namespace detail
}  // namespace decodekit
