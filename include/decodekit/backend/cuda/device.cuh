// The kernel entry point, and what the host needs to know of a device to launch it.
#pragma once

#include <cuda_runtime.h>

#include "decodekit/backend/cuda/abi.cuh"
#include "decodekit/backend/cuda/lanes.cuh"
#include "decodekit/grid/inbox.hpp"
#include "decodekit/schedule/launch.hpp"

namespace decodekit::cuda {
inline namespace DECODEKIT_CUDA_ABI {

/// The most threads per multiprocessor that a kernel's registers are limited for. sm_80 holds
/// 2,048 too, but would spill to get there.
__host__ __device__ constexpr uint32_t resident_threads(int arch) {
  return arch == 900 || arch == 1000 ? 2048 : arch >= 800 ? 1536 : 1024;
}

template <class Kernel>
__global__ void __launch_bounds__(
    Kernel::kThreads, detail::blocks_per_processor<Kernel>(resident_threads(DECODEKIT_CUDA_ARCH)))
    entry(const __grid_constant__ typename Kernel::Params params) {
  __shared__ typename Kernel::Shared shared;
  const detail::Place place{blockIdx.x, gridDim.x, blockIdx.z * gridDim.y + blockIdx.y};
  Kernel::run(Lanes{threadIdx.x}, place, params, shared);
}

/// Never launched: its attributes tell which compiled form of the kernels a device gets.
template <int Threads>
__global__ void __launch_bounds__(Threads) probe() {}

inline Status check(const char* call, cudaError_t error) {
  if (error == cudaSuccess) return {};
  return Status{Status::Code::kBackendError, call, ": ", cudaGetErrorString(error)};
}

/// The facts of the current device. Finding them takes some microseconds, so keep a copy to make
/// queues often.
class Device {
 public:
  Device() : status_(query()) {}

  [[nodiscard]] const Status& status() const { return status_; }
  [[nodiscard]] const detail::DeviceFacts& facts() const { return facts_; }
  /// Whether the kernels that this device runs were compiled for sm_90 or later.
  [[nodiscard]] bool has_dependent_launch() const { return has_dependent_launch_; }

 private:
  Status query() {
    constexpr int kMaxThreads = 1024;
    int device = 0;
    int processors = 0;
    int threads = 0;
    cudaFuncAttributes compiled{};
    DECODEKIT_TRY(check("cudaGetDevice", cudaGetDevice(&device)));
    DECODEKIT_TRY(
        check("cudaDeviceGetAttribute",
              cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device)));
    DECODEKIT_TRY(
        check("cudaDeviceGetAttribute",
              cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerMultiProcessor, device)));
    DECODEKIT_TRY(
        check("cudaFuncGetAttributes", cudaFuncGetAttributes(&compiled, probe<kMaxThreads>)));
    facts_.processors = static_cast<uint32_t>(processors);
    facts_.threads_per_processor =
        std::min(static_cast<uint32_t>(threads), resident_threads(10 * compiled.ptxVersion));
    // Code for compute_80 runs on an H100, but has neither the wait nor the cluster instructions.
    has_dependent_launch_ = compiled.ptxVersion >= 90;
    if (!has_dependent_launch_) return {};

    cudaLaunchConfig_t config{};
    config.gridDim = detail::kMaxCluster;
    config.blockDim = kMaxThreads;
    int cluster = 1;
    DECODEKIT_TRY(check("cudaFuncSetAttribute",
                        cudaFuncSetAttribute(probe<kMaxThreads>,
                                             cudaFuncAttributeNonPortableClusterSizeAllowed, 1)));
    DECODEKIT_TRY(
        check("cudaOccupancyMaxPotentialClusterSize",
              cudaOccupancyMaxPotentialClusterSize(&cluster, probe<kMaxThreads>, &config)));
    facts_.max_cluster = std::clamp(static_cast<uint32_t>(cluster), 1U, detail::kMaxCluster);
    return {};
  }

  detail::DeviceFacts facts_;
  bool has_dependent_launch_ = false;
  Status status_;
};

}  // namespace DECODEKIT_CUDA_ABI
}  // namespace decodekit::cuda
