#include <thread>

#include "cuda/measure.cuh"

namespace bench {
namespace {

using dk::detail::Vector;

/// The largest input that is also timed warm.
constexpr std::size_t kCachedBytes = 34'000'000;

/// Copies as much as both sizes allow, and reads or writes the rest.
struct FloorKernel {
  static constexpr uint32_t kThreads = 256;
  static constexpr uint32_t kVectors = 2;
  using Shared = dk::detail::NoShared;

  struct Params {
    const Vector* from;
    Vector* to;
    std::size_t reads;
    std::size_t writes;
  };

  static __device__ void run(dk::cuda::Lanes lanes, dk::detail::Place place, Params params,
                             Shared& /*shared*/) {
    const std::size_t first = std::size_t{place.part} * kThreads * kVectors + lanes.rank;
    dk::cuda::Lanes::await_inputs();
    Vector vectors[kVectors] = {};
    uint32_t sum = 0;
    for (uint32_t i = 0; i < kVectors; ++i) {
      if (first + i * kThreads < params.reads) vectors[i] = params.from[first + i * kThreads];
    }
    for (uint32_t i = 0; i < kVectors; ++i) {
      if (first + i * kThreads < params.writes)
        dk::cuda::Lanes::store_vector(params.to + first + i * kThreads, vectors[i]);
      for (uint32_t word : vectors[i].word) sum += word;
    }
    // The input never has this sum, but the compiler has to read it to know.
    if (sum == 1) params.to[0] = vectors[0];
  }
};

}  // namespace

std::size_t cold_sets(std::size_t set_bytes) {
  constexpr std::size_t kColdBytes = 400'000'000;
  constexpr std::size_t kMaxSets = 1024;
  return std::clamp<std::size_t>(dk::detail::ceil_div(kColdBytes, set_bytes), 2, kMaxSets);
}

void Measurement::time(const char* column, std::size_t sets, const Call& call) {
  // One small input is timed more often, so that the graph's own launch does not show.
  const std::size_t at_least = sets == 1 ? 120 : 24;
  const double microseconds = device_.microseconds_per_call(dk::detail::round_up(at_least, sets),
                                                            [&](std::size_t i) { call(i % sets); });
  result_.times.emplace_back(column, microseconds);
}

void Measurement::time_decodekit(std::size_t sets, const Call& call) {
  // For some milliseconds after large arrays are freed, the device's memory is slower.
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  time("decodekit", sets, call);
  if (!in_detail_) return;
  queue().set_dependent_launch(false);
  time("serial", sets, call);
  queue().set_dependent_launch(true);
  if (sets >= cold_sets(kCachedBytes)) time("warm", 1, call);
}

void Measurement::time_floor(std::size_t sets, std::size_t read_bytes, std::size_t written_bytes) {
  using dk::detail::ceil_div;
  const std::size_t reads = ceil_div(read_bytes, sizeof(Vector));
  const std::size_t writes = ceil_div(written_bytes, sizeof(Vector));
  const Array<Vector> from{sets * reads + 1};
  const Array<Vector> to{sets * writes + 1};
  must(cudaMemset(from.data(), 0x5A, sets * reads * sizeof(Vector)));
  const auto blocks = static_cast<uint32_t>(ceil_div<std::size_t>(
      std::max(reads, writes), FloorKernel::kThreads * FloorKernel::kVectors));
  result_.bytes = read_bytes + written_bytes;
  time("floor", sets, [&](std::size_t set) {
    must(queue().launch<FloorKernel>(
        {1, blocks}, {from.data() + set * reads, to.data() + set * writes, reads, writes}));
  });
}

}  // namespace bench
