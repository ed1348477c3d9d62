// Compiling and caching pipelines.
#include <thread>

#include "metal/fixture.hpp"

namespace decodekit::test {
namespace {

constexpr Status::Code kBackendError = Status::Code::kBackendError;

TEST_CASE_METHOD(OnMetal, "a kernel is compiled on its first use only") {
  metal::Device device{gpu.device()};
  CHECK(stand_in.libraries_built == 0);
  for (int call = 0; call < 2; ++call) {
    REQUIRE(find_peak(device).ok());
    CHECK(stand_in.libraries_built == 2);
  }
  CHECK(found() == kPeak);
}

TEST_CASE_METHOD(OnMetal, "prepare compiles every kernel ahead of time, in one library") {
  metal::Device device{gpu.device()};
  REQUIRE(device.prepare().ok());
  const int pipelines = stand_in.pipelines_built;
  REQUIRE(device.prepare().ok());
  REQUIRE(find_peak(device).ok());
  CHECK(stand_in.libraries_built == 1);
  CHECK(stand_in.pipelines_built == pipelines);
  CHECK(found() == kPeak);
}

TEST_CASE_METHOD(OnMetal, "a library that was built offline spares the compiler") {
  const auto library = NS::TransferPtr(new MTL::Library);
  int compiled = 0;
  SECTION("if it has the kernels") { library->source = metal::program_source(); }
  SECTION("and only then") {
    library->source = metal::kDeviceSource;
    compiled = 2;
  }
  metal::DeviceOptions options;
  options.library = library.get();
  metal::Device device{gpu.device(), options};
  REQUIRE(find_peak(device).ok());
  CHECK(stand_in.libraries_built == compiled);
  CHECK(found() == kPeak);
}

TEST_CASE_METHOD(OnMetal, "threads that share a device compile each kernel once") {
  metal::Device device{gpu.device()};
  std::atomic<int> succeeded{0};
  std::vector<std::thread> threads(8);
  for (std::thread& thread : threads) {
    thread = std::thread{[&] {
      // Nothing is committed, since the emulator runs on one thread.
      MTL::ComputeCommandEncoder encoder{MTL::DispatchTypeSerial};
      metal::Queue queue{device};
      for (int call = 0; call < 50; ++call) succeeded += find_peak(queue, &encoder).ok() ? 1 : 0;
    }};
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(succeeded == 8 * 50);
  CHECK(stand_in.pipelines_built == 2);
}

TEST_CASE_METHOD(OnMetal, "a failure to compile returns the log, and is not cached") {
  const std::string error = "program_source:3:1: error: 100% of %s is wrong\n";
  const std::string log =
      "warning: " + std::string(400, 'w') + "\n" + error + std::string(400, 'n');
  stand_in.compiler_failure = log;
  metal::Device device{gpu.device()};
  expect_failure(find_peak(device), kBackendError, "Metal compiler: " + error);
  CHECK(device.compiler_log() == log);
  CHECK(found() == -7);

  stand_in.compiler_failure.clear();
  CHECK(find_peak(device).ok());
}

TEST_CASE_METHOD(OnMetal, "a GPU that cannot run the kernels is refused") {
  const char* reason = "the device is null";
  MTL::Device* chosen = gpu.device();
  SECTION("none") { chosen = nullptr; }
  SECTION("an older family") {
    stand_in.is_apple_silicon = false;
    reason = "Apple7";
  }
  SECTION("another SIMD width") {
    stand_in.simd_width = 64;
    reason = "64 threads, not 32";
  }
  SECTION("too few threads for the tile") {
    stand_in.max_threads = 128;
    reason = "512 threads, but the kernel allows 128";
  }
  SECTION("no memory") {
    stand_in.max_buffer_bytes = 0;
    reason = "scratch";
  }
  metal::Device device{chosen};
  expect_failure(find_peak(device), kBackendError, reason);
  CHECK(found() == -7);
}

}  // namespace
}  // namespace decodekit::test
