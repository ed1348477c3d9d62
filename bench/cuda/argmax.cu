#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>

#include "cuda/logits.cuh"

namespace bench {

/// CUB is handed the bounds of the active rows, whatever the case's form.
template <class T>
void time_cub_argmax(Measurement& measurement, const LogitSets<T>& logits) {
  const Positions at = logits.positions;
  std::vector<int> begins(at.count);
  std::vector<int> ends(at.count);
  for (std::size_t row = 0; row < at.count; ++row) {
    begins[row] = static_cast<int>(row * at.stride);
    ends[row] = static_cast<int>(row * at.stride + (at.is_active(row) ? at.cols : 0));
  }
  const Array<int> row_begins{begins};
  const Array<int> row_ends{ends};
  const Array<cub::KeyValuePair<int, T>> winners{at.count};
  const auto reduce = [&](void* temporary, std::size_t& bytes, std::size_t set) {
    cudaStream_t stream = measurement.queue().stream();
    const T* cells = logits.first_cell(set);
    auto* out = winners.data();
    if (at.count == 1) {
      return cub::DeviceReduce::ArgMax(temporary, bytes, cells, &out->value, &out->key,
                                       static_cast<int>(at.cols), stream);
    }
    return cub::DeviceSegmentedReduce::ArgMax(temporary, bytes, cells, out,
                                              static_cast<int>(at.count), row_begins.data(),
                                              row_ends.data(), stream);
  };
  std::size_t bytes = 0;
  must(reduce(nullptr, bytes, 0));
  const Array<char> temporary{bytes};
  measurement.time("CUB", logits.sets,
                   [&](std::size_t set) { must(reduce(temporary.data(), bytes, set)); });
}

template <class T>
void measure_argmax_of(Measurement& measurement, const LogitsCase& input) {
  const LogitSets<T> logits{input};
  const Array<int64_t> tokens{input.rows};
  const Call call = [&](std::size_t set) {
    must(dk::argmax(measurement.queue(), logits.view(set), tokens.span()));
  };
  call(0);
  check_winners(logits, tokens.data(), AllColumns{});

  measurement.time_decodekit(logits.sets, call);
  // The fp8 types have no comparison for CUB to use.
  if constexpr (sizeof(T) > 1) time_cub_argmax(measurement, logits);
  measurement.time_floor(logits.sets, logits.bytes(), input.rows * sizeof(int64_t));
}

void measure_argmax(Measurement& measurement, const LogitsCase& input) {
  const auto measure = [&](auto zero) { measure_argmax_of<decltype(zero)>(measurement, input); };
  if (input.dtype == Dtype::kInt32) return measure(int32_t{});
  if (input.dtype == Dtype::kFp8E4M3) return measure(__nv_fp8_e4m3{});
  if (input.dtype == Dtype::kFp8E5M2) return measure(__nv_fp8_e5m2{});
  with_dtype(input.dtype, measure);
}

}  // namespace bench
