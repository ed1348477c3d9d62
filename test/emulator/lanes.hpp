// The emulator's counterpart of cuda::Lanes.
#pragma once

#include <bit>

#include "decodekit/core/pack.hpp"
#include "emulator/device.hpp"

namespace decodekit::test::emulator {

/// The default arguments are the caller's line, by which lanes that diverge are told apart.
struct Lanes {
  using Collective = lockstep::Collective;

  uint32_t rank;

  static void barrier(int line = __builtin_LINE()) { lockstep::barrier(line); }

  static uint32_t shuffle(uint32_t value, uint32_t lane, int line = __builtin_LINE()) {
    return lockstep::collective(Collective::kShuffle, value, lane, line);
  }

  static uint32_t ballot(bool vote, int line = __builtin_LINE()) {
    return lockstep::collective(Collective::kBallot, vote ? 1 : 0, 0, line);
  }

  static uint32_t warp_max(uint32_t value, int line = __builtin_LINE()) {
    return lockstep::collective(Collective::kMax, value, 0, line);
  }

  static uint32_t warp_min(uint32_t value, int line = __builtin_LINE()) {
    return lockstep::collective(Collective::kMin, value, 0, line);
  }

  static uint32_t warp_sum(uint32_t value, int line = __builtin_LINE()) {
    return lockstep::collective(Collective::kSum, value, 0, line);
  }

  static uint32_t inclusive_sum(uint32_t value, int line = __builtin_LINE()) {
    return lockstep::collective(Collective::kInclusiveSum, value, 0, line);
  }

  static uint32_t popcount(uint32_t word) { return static_cast<uint32_t>(std::popcount(word)); }

  template <class Format, class Vectors>
  static uint32_t max_key(Format /*format*/, Vectors vectors) {
    return detail::max_order_key<Format>(vectors);
  }

  template <uint32_t Words>
  static detail::Pack<Words> load_pack(const void* from) {
    require_aligned(from, sizeof(detail::Pack<Words>));
    return detail::load(static_cast<const detail::Pack<Words>*>(from));
  }

  static void store_vector(void* to, detail::Vector vector) {
    require_aligned(to, sizeof(vector));
    detail::store(static_cast<detail::Vector*>(to), vector);
  }

  static void atomic_add(uint32_t* to, uint32_t value) { *to += value; }
  static void prefetch(const void* address) { Device::running().prefetch(address); }
  static void let_next_start() {}
  static void await_inputs(bool /*lets_next_start*/ = true) { Device::running().await_inputs(); }

  static void report(uint32_t* error_word, uint32_t fault) {
    if (error_word == nullptr) return lockstep::stop("a device assert");
    *error_word |= fault;
  }

  // Whether a launch may use clusters is up to the device's facts, so one build covers both ways.
  static constexpr bool kHasClusters = true;

  static void open_mailbox(uint64_t* /*mailbox*/, bool is_owner, uint32_t bytes) {
    Device::running().open_mailbox(is_owner, bytes);
  }

  static void await_mailbox_open() { Device::running().await_mailbox_open(); }

  template <class T>
  static void send(uint64_t* /*mailbox*/, T* slot, T value) {
    static_assert(sizeof(T) == 4 || sizeof(T) == 8);
    Device::running().send(slot, &value, sizeof(T));
  }

  static void receive(uint64_t* /*mailbox*/) { Device::running().receive(); }

 private:
  static void require_aligned(const void* address, std::size_t bytes) {
    if (detail::address_of(address) % bytes != 0) lockstep::stop("a misaligned pack");
  }
};

}  // namespace decodekit::test::emulator
