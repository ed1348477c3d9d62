// The conformance suite's view of the emulator.
#include <stdexcept>

#include "emulator/queue.hpp"
#include "lanes/probes.hpp"

namespace decodekit::test {
namespace {

/// Between them the variants take every branch of the schedules at small sizes.
emulator::DeviceSetup setup_of(std::string_view variant) {
  using lockstep::Order;
  if (variant == "little_scratch") return {{40, 1}, Order::kAscending, 0xFF, 0};
  if (variant == "clusters" || variant == "default") return {{132, 16}, Order::kAscending, 0xFF, 0};
  if (variant == "small_clusters") return {{2, 4}, Order::kDescending, 0x7E, 0};
  if (variant == "scratch") return {{40, 1}, Order::kDescending, 0xFE, 0};
  if (variant == "one_processor" || variant == "batches")
    return {{1, 1}, Order::kAscending, 0x01, 1};
  throw std::invalid_argument{"no such variant of the emulator"};
}

std::size_t scratch_bytes_of(std::string_view variant) {
  if (variant == "little_scratch") return kLittleScratchBytes;
  return variant == "batches" ? 16'000 : Scratch::kDefaultBytes;
}

class EmulatorBackend : public HostBackend {
 public:
  explicit EmulatorBackend(std::string_view variant)
      : queue_(setup_of(variant), *this, scratch_bytes_of(variant)) {}

  [[nodiscard]] SweepShare sweep_share() const override {
    return {3, int64_t{1000} * queue_.facts().processors};
  }

  [[nodiscard]] bool supports(Feature feature) const override {
    return feature != Feature::kLargeCases;
  }

  [[nodiscard]] WithoutErrorWord without_error_word() const override {
    return WithoutErrorWord::kTraps;
  }

  Status run(const AnyJob& job, int tile, uint32_t* /*error_word*/) override {
    return run_job<LaneTiles>(queue_, job, tile);
  }

  emulator::Queue& queue() { return queue_; }

 private:
  emulator::Queue queue_;
};

}  // namespace

const bool Queue::kUsesHostMemory = emulator::Queue::kUsesHostMemory;

std::unique_ptr<Backend> make_backend(std::string_view variant) {
  return std::make_unique<EmulatorBackend>(variant);
}

Status run_probe(Backend& backend, const AnyProbe& probe) {
  return launch_probe<KeyValuePair>(static_cast<EmulatorBackend&>(backend).queue(), probe);
}

}  // namespace decodekit::test
