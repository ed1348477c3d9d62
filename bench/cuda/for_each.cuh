// The plain kernel that makes inputs and checks results.
#pragma once

#include "cuda/measure.cuh"

namespace bench {

template <class Function>
__global__ void for_each_kernel(std::size_t count, Function function) {
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count;
       i += gridDim.x * blockDim.x)
    function(i);
}

template <class Function>
void for_each(std::size_t count, Function function) {
  for_each_kernel<<<2048, 256>>>(count, function);
  must(cudaDeviceSynchronize());
}

/// How many numbers below `count` the predicate holds for.
template <class Predicate>
uint32_t count_if(std::size_t count, Predicate predicate) {
  const Array<uint32_t> total{std::vector{0U}};
  for_each(count, [predicate, sum = total.data()] __device__(std::size_t i) {
    if (predicate(i)) atomicAdd(sum, 1);
  });
  return total.to_host()[0];
}

/// Ends the program unless the predicate holds for every number below `count`.
template <class Predicate>
void check_each(std::size_t count, Predicate predicate) {
  must(count_if(count, [predicate] __device__(std::size_t i) { return !predicate(i); }) == 0,
       "a result is wrong");
}

}  // namespace bench
