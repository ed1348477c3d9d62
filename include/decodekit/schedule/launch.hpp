// A schedule turns a job into kernel launches for any backend with lanes. Such a queue provides:
//   const DeviceFacts& facts() const
//   Scratch scratch() const
//   Status launch<Kernel>(Grid, const Kernel::Params&)
#pragma once

#include <algorithm>
#include <cstddef>

#include "decodekit/core/status.hpp"
#include "decodekit/grid/place.hpp"

namespace decodekit {

/// Memory of the queue's kind that a queue may use between the launches of one call.
struct Scratch {
  /// What a queue takes for itself. Less is allowed. It lowers the limits on host lists and on the
  /// rows of verify_draft, and slows large calls with a token map.
  static constexpr std::size_t kDefaultBytes = std::size_t{8} << 20;

  void* data = nullptr;
  std::size_t bytes = 0;
};

namespace detail {

struct DeviceFacts {
  /// Streaming multiprocessors, or the like.
  uint32_t processors = 1;
  /// The most blocks in a cluster; 1 without clusters.
  uint32_t max_cluster = 1;
  uint32_t threads_per_processor = 2048;
};

template <class Kernel>
uint32_t resident_blocks(const DeviceFacts& facts) {
  return facts.processors * blocks_per_processor<Kernel>(facts.threads_per_processor);
}

/// How many groups of `parts` blocks have started once the device is full.
template <class Kernel>
uint32_t resident_groups(const DeviceFacts& facts, uint32_t parts) {
  return ceil_div(resident_blocks<Kernel>(facts), parts);
}

struct Grid {
  uint32_t groups;
  uint32_t parts = 1;
  /// Whether each group's blocks form a cluster.
  bool clustered = false;
};

/// Hands out scratch memory from the front.
class ScratchArena {
 public:
  explicit ScratchArena(Scratch scratch)
      : next_(round_up<uint64_t>(address_of(scratch.data), kAlignment)),
        end_(std::max(next_, address_of(scratch.data) + scratch.bytes)) {}

  template <class T>
  [[nodiscard]] uint64_t room_for() const {
    return (end_ - next_) / kAlignment * kAlignment / sizeof(T);
  }

  /// `count` must not exceed room_for<T>(), less what a wider alignment skips.
  template <class T>
  T* take(uint64_t count, uint64_t alignment = kAlignment) {
    const uint64_t address = round_up(next_, alignment);
    next_ = address + round_up<uint64_t>(count * sizeof(T), kAlignment);
    return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
  }

 private:
  static constexpr uint64_t kAlignment = 8;
  uint64_t next_;
  uint64_t end_;
};

/// The caller's tile, or `Tuned` if the caller left the choice open.
template <class Asked, class Tuned>
using TileOr = std::conditional_t<std::is_same_v<Asked, AutoTile>, Tuned, Asked>;

}  // namespace detail
}  // namespace decodekit
