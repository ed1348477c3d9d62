// The conformance suite's view of metal::Queue, on a Mac's GPU or on the stand-in for one.
#include <map>
#include <stdexcept>

#include "harness/poison.hpp"
#include "metal/gpu.hpp"
#include "metal/sources.hpp"

namespace decodekit::test {
namespace {

struct Setup {
  uint32_t cores;
  MTL::DispatchType dispatch_type;
  std::size_t scratch_bytes;
};

Setup setup_of(std::string_view variant) {
  if (variant == "serial" || variant == "default") return {2, MTL::DispatchTypeSerial, 0};
  if (variant == "concurrent") return {40, MTL::DispatchTypeConcurrent, 0};
  if (variant == "little_scratch") return {40, MTL::DispatchTypeConcurrent, kLittleScratchBytes};
  throw std::invalid_argument{"no such variant of the Metal backend"};
}

class MetalBackend : public Backend {
 public:
  explicit MetalBackend(const Setup& setup)
      : setup_(setup), device_(gpu_.device(), {setup.cores}), queue_(make_queue()) {}

  [[nodiscard]] bool has_device() const { return device_.status().ok(); }

  [[nodiscard]] bool supports(Feature feature) const override {
    // Metal makes all of a buffer resident, and the emulator is slow.
    return feature != (DECODEKIT_METAL_IS_EMULATED ? Feature::kLargeCases : Feature::kSparseMemory);
  }

  /// The emulator's own suite runs the same kernels.
  [[nodiscard]] SweepShare sweep_share() const override {
    return {DECODEKIT_METAL_IS_EMULATED ? 4 : 1, int64_t{1000} * (setup_.cores + 1)};
  }

  [[nodiscard]] WithoutErrorWord without_error_word() const override {
    return WithoutErrorWord::kRefuses;
  }

  Status run(const AnyJob& job, int tile, uint32_t* error_word) override {
    const Spot word = error_word != nullptr ? spot_of(error_word) : Spot{};
    DECODEKIT_TRY(queue_.set_error_word(word.buffer, word.offset));
    return in_a_pass([&] { return run_job<LaneTiles>(queue_, job, tile); }, word.buffer);
  }

  Status run(const AnyProbe& probe) {
    return in_a_pass([&] { return launch_probe<KeyValuePair>(queue_, probe); });
  }

  Status synchronise() override { return {}; }

  std::byte* allocate(std::size_t bytes) override {
    const example::Gpu::Buffer buffer = gpu_.allocate(bytes);
    if (!buffer) return nullptr;
    buffers_[buffer->gpuAddress()].buffer = buffer;
    return reinterpret_cast<std::byte*>(buffer->gpuAddress());  // NOLINT(performance-no-int-to-ptr)
  }

  void release(std::byte* memory, std::size_t bytes) override {
    if (buffers_.at(detail::address_of(memory)).has_forbidden_bytes) unpoison(memory, bytes);
    buffers_.erase(detail::address_of(memory));
  }

  void upload(std::byte* to, const void* from, std::size_t bytes) override {
    std::copy_n(static_cast<const std::byte*>(from), bytes, spot_of(to).on_host());
  }

  void download(void* to, const std::byte* from, std::size_t bytes) override {
    std::copy_n(spot_of(from).on_host(), bytes, static_cast<std::byte*>(to));
  }

  void forbid(const std::byte* first, std::size_t bytes) override {
    if (!DECODEKIT_METAL_IS_EMULATED) return;
    buffers_.lower_bound(detail::address_of(first))->second.has_forbidden_bytes = true;
    poison(first, bytes);
  }

 private:
  struct Allocation {
    example::Gpu::Buffer buffer;
    bool has_forbidden_bytes = false;
  };

  struct Spot {
    MTL::Buffer* buffer = nullptr;
    std::size_t offset = 0;

    [[nodiscard]] std::byte* on_host() const {
      return static_cast<std::byte*>(buffer->contents()) + offset;
    }
  };

  metal::Queue make_queue() {
    if (setup_.scratch_bytes == 0 || !has_device()) return metal::Queue{device_};
    constexpr std::size_t kOffset = 32;
    const auto scratch = gpu_.allocate(kOffset + setup_.scratch_bytes);
    return {device_, scratch.get(), kOffset, setup_.scratch_bytes};
  }

  [[nodiscard]] Spot spot_of(const void* gpu_address) const {
    const auto& [first, allocation] = *buffers_.lower_bound(detail::address_of(gpu_address));
    return {allocation.buffer.get(), detail::address_of(gpu_address) - first};
  }

  /// Makes every buffer resident, but for one that is left to the queue.
  template <class Call>
  Status in_a_pass(Call call, const MTL::Buffer* left_to_queue = nullptr) {
    return gpu_.run(
        [&](MTL::ComputeCommandEncoder* encoder) {
          queue_.set_encoder(encoder);
          for (const auto& [first, allocation] : buffers_) {
            if (allocation.buffer.get() == left_to_queue) continue;
            static_cast<void>(queue_.address<std::byte>(allocation.buffer.get()));
          }
          return call();
        },
        setup_.dispatch_type);
  }

  Setup setup_;
  example::Gpu gpu_;
  metal::Device device_;
  metal::Queue queue_;
  std::map<uint64_t, Allocation, std::greater<>> buffers_;
};

}  // namespace

const bool Queue::kUsesHostMemory = metal::Queue::kUsesHostMemory;

std::unique_ptr<Backend> make_backend(std::string_view variant) {
  auto backend = std::make_unique<MetalBackend>(setup_of(variant));
  return backend->has_device() ? std::move(backend) : nullptr;
}

Status run_probe(Backend& backend, const AnyProbe& probe) {
  return static_cast<MetalBackend&>(backend).run(probe);
}

}  // namespace decodekit::test
