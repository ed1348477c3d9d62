#include "emulator/lockstep.hpp"

#include <algorithm>
#include <array>

#include "emulator/fibre.hpp"

namespace decodekit::test::lockstep {
namespace {

constexpr uint32_t kWarpLanes = 32;
constexpr uint32_t kMaxThreads = 1024;

enum class State : uint8_t { kReady, kInCollective, kAtBarrier, kPaused, kFinished };

struct Lane {
  Fibre fibre;
  State state = State::kFinished;
  int line = 0;
  Collective kind = Collective::kShuffle;
  uint32_t value = 0;
  uint32_t source = 0;
  uint32_t result = 0;
};

/// A warp or a block.
struct Group {
  Lane* first;
  uint32_t size;

  [[nodiscard]] Lane* begin() const { return first; }
  [[nodiscard]] Lane* end() const { return first + size; }

  [[nodiscard]] bool any(State state) const {
    return std::any_of(begin(), end(), [&](const Lane& lane) { return lane.state == state; });
  }

  [[nodiscard]] bool all_meet(State state) const {
    return std::all_of(begin(), end(), [&](const Lane& lane) {
      return lane.state == state && lane.line == first->line;
    });
  }

  void release(State state) const {
    for (Lane& lane : *this) lane.state = lane.state == state ? State::kReady : lane.state;
  }
};

void compute_collective(Group warp) {
  const Collective kind = warp.first->kind;
  uint32_t all = kind == Collective::kMin ? UINT32_MAX : 0;
  uint32_t bit = 1;
  for (Lane& lane : warp) {
    if (kind == Collective::kBallot) all |= lane.value != 0 ? bit : 0;
    if (kind == Collective::kMax) all = std::max(all, lane.value);
    if (kind == Collective::kMin) all = std::min(all, lane.value);
    if (kind == Collective::kSum || kind == Collective::kInclusiveSum) all += lane.value;
    lane.result = kind == Collective::kShuffle ? warp.first[lane.source].value : all;
    bit <<= 1;
  }
  if (kind == Collective::kShuffle || kind == Collective::kInclusiveSum) return;
  for (Lane& lane : warp) lane.result = all;
}

class Scheduler {
 public:
  std::string run(uint32_t threads, Order order, const std::function<void(uint32_t)>& body) {
    order_ = order;
    body_ = &body;
    problem_.clear();
    const Group block{lanes_.data(), threads};
    for (Lane& lane : block) {
      lane.state = State::kReady;
      lane.fibre.restart(lane_main);
    }
    while (problem_.empty() && block.any(State::kReady)) {
      for (uint32_t i = 0; i < threads / kWarpLanes && problem_.empty(); ++i) {
        run_warp({block.first + std::size_t{in_order(i, threads / kWarpLanes)} * kWarpLanes,
                  kWarpLanes});
      }
      if (problem_.empty()) unblock(block);
    }
    for (Lane& lane : block) {
      if (lane.state != State::kFinished) lane.fibre.forget_frames();
    }
    return problem_;
  }

  Lane& current() { return *current_; }
  [[nodiscard]] uint32_t rank() const { return static_cast<uint32_t>(current_ - lanes_.data()); }

  void wait(State state, int line) {
    current_->state = state;
    current_->line = line;
    current_->fibre.suspend();
  }

  void stop(const char* reason) {
    problem_ = "thread " + std::to_string(rank()) + ": " + reason;
    current_->fibre.suspend();
  }

  static Scheduler& instance() {
    static Scheduler scheduler;
    return scheduler;
  }

 private:
  static void lane_main() {
    Scheduler& scheduler = instance();
    (*scheduler.body_)(scheduler.rank());
    scheduler.wait(State::kFinished, 0);
  }

  [[nodiscard]] uint32_t in_order(uint32_t i, uint32_t count) const {
    return order_ == Order::kAscending ? i : count - 1 - i;
  }

  void run_warp(Group warp) {
    while (true) {
      for (uint32_t i = 0; i < kWarpLanes; ++i) {
        current_ = warp.first + in_order(i, kWarpLanes);
        if (current_->state == State::kReady) current_->fibre.resume();
        if (!problem_.empty()) return;
      }
      const auto same_kind = [&](const Lane& lane) { return lane.kind == warp.first->kind; };
      if (!warp.all_meet(State::kInCollective)) return;
      if (!std::ranges::all_of(warp, same_kind)) return;
      compute_collective(warp);
      warp.release(State::kInCollective);
    }
  }

  /// No lane is ready. Lets some go on, or says why none can.
  void unblock(Group block) {
    if (block.any(State::kPaused)) {
      block.release(State::kPaused);
    } else if (block.all_meet(State::kAtBarrier)) {
      block.release(State::kAtBarrier);
    } else if (block.any(State::kInCollective)) {
      problem_ = "the lanes of a warp diverge at a collective";
    } else if (block.any(State::kAtBarrier)) {
      problem_ = "deadlock: not every thread reaches the same barrier";
    }
  }

  std::array<Lane, kMaxThreads> lanes_;
  Lane* current_ = nullptr;
  Order order_ = Order::kAscending;
  const std::function<void(uint32_t)>* body_ = nullptr;
  std::string problem_;
};

}  // namespace

std::string run_block(uint32_t threads, Order order, const std::function<void(uint32_t)>& lane) {
  return Scheduler::instance().run(threads, order, lane);
}

uint32_t rank() { return Scheduler::instance().rank(); }

uint32_t collective(Collective kind, uint32_t value, uint32_t source, int line) {
  if (source >= kWarpLanes) stop("a shuffle from outside the warp");
  Lane& lane = Scheduler::instance().current();
  lane.kind = kind;
  lane.value = value;
  lane.source = source;
  Scheduler::instance().wait(State::kInCollective, line);
  return lane.result;
}

void barrier(int line) { Scheduler::instance().wait(State::kAtBarrier, line); }
void pause() { Scheduler::instance().wait(State::kPaused, 0); }
void stop(const char* reason) { Scheduler::instance().stop(reason); }

}  // namespace decodekit::test::lockstep
