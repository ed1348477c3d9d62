// What the lane algorithms need of Metal. A warp is a SIMD group, and a block is a threadgroup.
#pragma once

#include "decodekit/core/pack.hpp"

namespace decodekit {
namespace metal {

/// The calling thread, as the first argument of every warp and block function:
///
///     const auto lanes = decodekit::metal::Lanes::at(simdgroup, lane);
///     auto best = decodekit::warp::argmax(lanes, pair);
struct Lanes {
  /// The thread's number within its block.
  uint32_t rank;

  /// From [[simdgroup_index_in_threadgroup]] and [[thread_index_in_simdgroup]], because Metal does
  /// not say which thread indices share a SIMD group.
  static DECODEKIT_LANE_FUNCTION Lanes at(uint32_t simdgroup, uint32_t lane) {
    return {simdgroup * kWarpLanes + lane};
  }

  /// Orders device memory too, since a block may read a row that it has just written.
  static DECODEKIT_LANE_FUNCTION void barrier() {
    ::metal::threadgroup_barrier(::metal::mem_flags::mem_threadgroup |
                                 ::metal::mem_flags::mem_device);
  }

  // Collectives, which all 32 lanes of a warp call together.

  static DECODEKIT_LANE_FUNCTION uint32_t shuffle(uint32_t value, uint32_t lane) {
    return ::metal::simd_shuffle(value, static_cast<uint16_t>(lane));
  }

  static DECODEKIT_LANE_FUNCTION uint32_t ballot(bool vote) {
    // The upper half of the 64 votes is undefined.
    return static_cast<uint32_t>(
        static_cast<::metal::simd_vote::vote_t>(::metal::simd_ballot(vote)));
  }

  static DECODEKIT_LANE_FUNCTION uint32_t warp_max(uint32_t value) {
    return ::metal::simd_max(value);
  }

  static DECODEKIT_LANE_FUNCTION uint32_t warp_min(uint32_t value) {
    return ::metal::simd_min(value);
  }

  static DECODEKIT_LANE_FUNCTION uint32_t warp_sum(uint32_t value) {
    return ::metal::simd_sum(value);
  }

  static DECODEKIT_LANE_FUNCTION uint32_t inclusive_sum(uint32_t value) {
    return ::metal::simd_prefix_inclusive_sum(value);
  }

  // Arithmetic.

  static DECODEKIT_LANE_FUNCTION uint32_t popcount(uint32_t word) {
    return ::metal::popcount(word);
  }

  /// Metal's own maximum drops NaNs and may flush subnormals, so this compares order keys.
  template <class Format, class Vectors>
  static DECODEKIT_LANE_FUNCTION uint32_t max_key(Format /*format*/, Vectors vectors) {
    return detail::max_order_key<Format>(vectors);
  }

  // Memory.

  template <uint32_t Words>
  static DECODEKIT_LANE_FUNCTION detail::Pack<Words> load_pack(device const void* from) {
    return *static_cast<device const detail::Pack<Words>*>(from);
  }

  static DECODEKIT_LANE_FUNCTION void store_vector(device void* to, detail::Vector vector) {
    *static_cast<device detail::Vector*>(to) = vector;
  }

  static DECODEKIT_LANE_FUNCTION void atomic_add(device uint32_t* to, uint32_t value) {
    ::metal::atomic_fetch_add_explicit(reinterpret_cast<device ::metal::atomic_uint*>(to), value,
                                       ::metal::memory_order_relaxed);
  }

  /// A template, so that it stays a separate overload for a compiler without address spaces.
  template <class Word>
  static DECODEKIT_LANE_FUNCTION void atomic_add(threadgroup Word* to, uint32_t value) {
    ::metal::atomic_fetch_add_explicit(reinterpret_cast<threadgroup ::metal::atomic_uint*>(to),
                                       value, ::metal::memory_order_relaxed);
  }

  /// The queue refuses a call that could find a fault and has no error word.
  static DECODEKIT_LANE_FUNCTION void report(device uint32_t* error_word, uint32_t fault) {
    ::metal::atomic_fetch_or_explicit(reinterpret_cast<device ::metal::atomic_uint*>(error_word),
                                      fault, ::metal::memory_order_relaxed);
  }

  // A dispatch starts after the one that it depends on, and its threadgroups cannot meet.

  static DECODEKIT_LANE_FUNCTION void prefetch(device const void* /*address*/) {}
  static DECODEKIT_LANE_FUNCTION void let_next_start() {}
  static DECODEKIT_LANE_FUNCTION void await_inputs(bool /*lets_next_start*/ = true) {}
  static DECODEKIT_CONSTANT bool kHasClusters = false;
};

}  // namespace metal
}  // namespace decodekit
