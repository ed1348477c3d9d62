// The blocks of a cluster hand their results to its first block, with no trip through global
// memory. Kernels use this only where `Lanes::kHasClusters`; elsewhere it compiles to nothing.
#pragma once

#include "decodekit/grid/place.hpp"

namespace decodekit {
namespace detail {

DECODEKIT_CONSTANT uint32_t kMaxCluster = 16;

/// Shared memory for `Values` values from each block, in the order of the blocks.
template <class T, uint32_t Values>
struct Inbox {
  uint64_t mailbox;
  T slots[kMaxCluster * Values];
};

/// Every thread calls this first. A warp calls await_inbox before it sends or receives.
template <class Lanes, class T, uint32_t Values>
DECODEKIT_LANE_FUNCTION void open_inbox(Lanes lanes, Place place,
                                        DECODEKIT_SHARED Inbox<T, Values>& inbox) {
  if constexpr (Lanes::kHasClusters) {
    Lanes::open_mailbox(&inbox.mailbox, lanes.rank == 0 && place.part == 0,
                        place.parts * Values * uint32_t{sizeof(T)});
  }
}

template <class Lanes>
DECODEKIT_LANE_FUNCTION void await_inbox(Lanes /*lanes*/) {
  if constexpr (Lanes::kHasClusters) Lanes::await_mailbox_open();
}

/// Each block sends each of its values once.
template <class Lanes, class T, uint32_t Values>
DECODEKIT_LANE_FUNCTION void send(Lanes /*lanes*/, Place place,
                                  DECODEKIT_SHARED Inbox<T, Values>& inbox, uint32_t i, T value) {
  if constexpr (Lanes::kHasClusters) {
    Lanes::send(&inbox.mailbox, &inbox.slots[place.part * Values + i], value);
  }
}

/// In the first block: returns once every value has arrived.
template <class Lanes, class T, uint32_t Values>
DECODEKIT_LANE_FUNCTION void receive(Lanes /*lanes*/, DECODEKIT_SHARED Inbox<T, Values>& inbox) {
  if constexpr (Lanes::kHasClusters) Lanes::receive(&inbox.mailbox);
}

}  // namespace detail
}  // namespace decodekit
