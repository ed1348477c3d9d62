// What the conformance suite needs of a backend.
//
// The suite is compiled once, against this interface, and linked into one program per backend.
// Each program defines make_backend() and Queue::kUsesHostMemory.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "harness/jobs.hpp"

namespace decodekit::test {

/// What a backend may lack. A test of such a feature is then skipped, and sweeps leave it out.
enum class Feature : uint8_t {
  kPointerTables,
  kHostLists,
  kTokenMap,
  kTransform,
  kVerifyDraft,
  /// pack_bits and route_tokens.
  kRouting,
  /// Elements other than fp32, fp16 and bf16.
  kOtherElements,
  /// Allocations of several gigabytes, of which only a little is touched.
  kSparseMemory,
  /// Speed enough for some ten million elements.
  kMediumCases,
  /// Speed and memory enough for billions of elements.
  kLargeCases,
};

/// What becomes of a bad index in the queue's memory if there is no error word.
enum class WithoutErrorWord : uint8_t {
  /// The call returns kIndexOutOfRange and changes nothing.
  kFailsCleanly,
  /// The kernel stops, and the call or synchronise() says so. The backend stays usable.
  kTraps,
  /// The same, but the process can use the device no more.
  kTrapsForGood,
  /// A call that could meet one is refused.
  kRefuses,
};

/// A backend that is slow takes only one in `parts` of a sweep's cases. To make up for that, each
/// of its variants starts from another seed.
struct SweepShare {
  int64_t parts = 1;
  int64_t first_seed = 0;
};

class Backend {
 public:
  static constexpr std::size_t kAlignment = 256;

  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  [[nodiscard]] virtual bool supports(Feature feature) const = 0;
  [[nodiscard]] virtual WithoutErrorWord without_error_word() const = 0;
  [[nodiscard]] virtual SweepShare sweep_share() const { return {}; }

  /// Gives the real queue the error word, which may be null, and then the job: see run_job.
  virtual Status run(const AnyJob& job, int tile, uint32_t* error_word) = 0;
  virtual Status synchronise() = 0;

  /// Memory that the queue can use, aligned to kAlignment; null if there is not enough.
  virtual std::byte* allocate(std::size_t bytes) = 0;
  virtual void release(std::byte* memory, std::size_t bytes) = 0;
  virtual void upload(std::byte* to, const void* from, std::size_t bytes) = 0;
  virtual void download(void* to, const std::byte* from, std::size_t bytes) = 0;

  /// Marks bytes outside every view, for a backend that can catch even a read of them.
  virtual void forbid(const std::byte* /*first*/, std::size_t /*bytes*/) {}

  /// The bytes around a view that are checked after a call. A multiple of kAlignment.
  [[nodiscard]] virtual std::size_t guard_bytes() const { return kAlignment; }
};

/// `variant` is DECODEKIT_TEST_VARIANT or else "default", for a backend with several set-ups.
/// Returns null if the machine lacks the device, and every test is then skipped.
std::unique_ptr<Backend> make_backend(std::string_view variant);

/// The queue that the tests pass to the launchers.
struct Queue {
  /// Defined by each backend as its real queue has it, and so fixed only when linking.
  static const bool kUsesHostMemory;

  [[nodiscard]] uint32_t* error_word() const { return word; }

  template <class TileShape, class Job>
  Status run(const Job& job) {
    static_assert(std::is_same_v<TileShape, AutoTile>, "choose the tile through Queue::tile");
    return backend->run(job, tile, word);
  }

  Backend* backend;
  int tile = 0;
  uint32_t* word = nullptr;
};

}  // namespace decodekit::test
