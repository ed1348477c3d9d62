#include "gpu.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "emulator/lockstep.hpp"
// Last, because it takes words such as `thread` for itself.
#include "metal_stdlib"

namespace lockstep = decodekit::test::lockstep;
using lockstep::Collective;

namespace stand_in {
namespace {

constexpr uint32_t kSimdLanes = 32;
constexpr uint8_t kPoison = 0xFE;

/// Each binding is an allocation of its exact size, so the sanitizer catches one that is too short.
using Bindings = std::map<uint64_t, std::vector<uint8_t>>;

struct Running {
  Bindings buffers;
  Bindings shared;
  uint3 position;
  uint3 grid;
} running;

uint64_t* bound(Bindings& bindings, uint64_t index) {
  if (!bindings.contains(index)) lockstep::stop("nothing is bound to an argument's index");
  return reinterpret_cast<uint64_t*>(bindings[index].data());
}

uint32_t together(Collective kind, uint32_t value, uint32_t source = 0) {
  return lockstep::collective(kind, value, source, 0);
}

}  // namespace

std::map<std::string, EntryPoint>& entry_points() {
  static std::map<std::string, EntryPoint> all;
  return all;
}

std::string run(Dispatch dispatch, bool backwards) {
  running = {std::move(dispatch.buffers), {}, {}, {dispatch.width, dispatch.height, 1}};
  const uint64_t blocks = uint64_t{dispatch.width} * dispatch.height;
  const auto order = backwards ? lockstep::Order::kDescending : lockstep::Order::kAscending;
  std::string problem;
  for (uint64_t done = 0; done < blocks && problem.empty(); ++done) {
    const uint64_t block = backwards ? blocks - 1 - done : done;
    running.position = {static_cast<uint32_t>(block % dispatch.width),
                        static_cast<uint32_t>(block / dispatch.width), 0};
    for (const auto& [index, bytes] : dispatch.threadgroup_bytes) {
      running.shared[index].assign(bytes, kPoison);
    }
    problem = lockstep::run_block(dispatch.threads, order,
                                  [&](uint32_t /*rank*/) { dispatch.entry.call(); });
  }
  return problem;
}

uint64_t* get_buffer(uint64_t index) { return bound(running.buffers, index); }
uint64_t* get_threadgroup(uint64_t index) { return bound(running.shared, index); }
uint3 get_threadgroup_position_in_grid() { return running.position; }
uint3 get_threadgroups_per_grid() { return running.grid; }
uint32_t get_simdgroup_index_in_threadgroup() { return lockstep::rank() / kSimdLanes; }
uint32_t get_thread_index_in_simdgroup() { return lockstep::rank() % kSimdLanes; }

}  // namespace stand_in

namespace metal {

using stand_in::together;

struct atomic_uint {
  uint32_t value;
};

mem_flags operator|(mem_flags a, mem_flags b) {
  return static_cast<mem_flags>(static_cast<int>(a) | static_cast<int>(b));
}

void threadgroup_barrier(mem_flags /*flags*/) { lockstep::barrier(0); }

simd_vote simd_ballot(bool vote) {
  constexpr uint64_t kUndefinedVotes = 0xA5A5A5A500000000;
  return {kUndefinedVotes | together(Collective::kBallot, vote ? 1 : 0)};
}

uint32_t simd_shuffle(uint32_t value, uint16_t lane) {
  return together(Collective::kShuffle, value, lane);
}

uint32_t simd_max(uint32_t value) { return together(Collective::kMax, value); }
uint32_t simd_min(uint32_t value) { return together(Collective::kMin, value); }
uint32_t simd_sum(uint32_t value) { return together(Collective::kSum, value); }

uint32_t simd_prefix_inclusive_sum(uint32_t value) {
  return together(Collective::kInclusiveSum, value);
}

uint32_t popcount(uint32_t word) { return static_cast<uint32_t>(std::popcount(word)); }

uint32_t atomic_fetch_add_explicit(atomic_uint* to, uint32_t value, memory_order /*order*/) {
  return std::exchange(to->value, to->value + value);
}

uint32_t atomic_fetch_or_explicit(atomic_uint* to, uint32_t value, memory_order /*order*/) {
  return std::exchange(to->value, to->value | value);
}

}  // namespace metal
