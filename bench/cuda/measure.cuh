// The method: many calls in a graph, on a rotation of inputs that no cache holds.
#pragma once

#include <functional>

#include "common/cases.hpp"
#include "common/cuda_device.cuh"

namespace bench {

namespace dk = decodekit;
using example::Array, example::Device, example::must;

/// Makes one call on the input set with the given number.
using Call = std::function<void(std::size_t)>;

/// How many input sets of this size keep the L2 cache cold.
std::size_t cold_sets(std::size_t set_bytes);

/// Fills in the columns of one case's result.
class Measurement {
 public:
  /// With `in_detail`, decodekit is also timed without dependent launch, and on a warm input.
  Measurement(Device& device, Result& result, bool in_detail)
      : device_(device), result_(result), in_detail_(in_detail) {}

  [[nodiscard]] dk::cuda::Queue& queue() const { return device_.queue; }

  void time(const char* column, std::size_t sets, const Call& call);
  void time_decodekit(std::size_t sets, const Call& call);

  /// The floor: a kernel that only reads and writes this many bytes.
  void time_floor(std::size_t sets, std::size_t read_bytes, std::size_t written_bytes);
  void time_cold_floor(std::size_t read_bytes, std::size_t written_bytes) {
    time_floor(cold_sets(read_bytes + written_bytes), read_bytes, written_bytes);
  }

 private:
  Device& device_;
  Result& result_;
  bool in_detail_;
};

void measure_argmax(Measurement& measurement, const LogitsCase& input);
void measure_masked(Measurement& measurement, const LogitsCase& input);
void measure_gather(Measurement& measurement, const LogitsCase& input);
void measure_experts(Measurement& measurement, const ExpertsCase& input);

/// The time behind an LM-head GEMM, and the host's time per call.
void measure_in_context(Device& device, Report& report);

}  // namespace bench
