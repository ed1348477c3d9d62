// What the lane algorithms need of CUDA.
#pragma once

#include "decodekit/backend/cuda/fail.cuh"
#include "decodekit/core/format.hpp"
#include "decodekit/core/pack.hpp"

#if defined(__CUDA_ARCH__)
#define DECODEKIT_CUDA_ARCH __CUDA_ARCH__
#else
#define DECODEKIT_CUDA_ARCH 0
#endif

namespace decodekit::cuda {

/// The calling thread, as the first argument of every warp and block function:
///
///     decodekit::cuda::Lanes lanes;
///     auto best = decodekit::warp::argmax(lanes, pair);
struct Lanes {
  /// The thread's number within its block.
  uint32_t rank = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);

  static __device__ __forceinline__ void barrier() { __syncthreads(); }

  // Collectives, which all 32 lanes of a warp call together.

  static __device__ __forceinline__ uint32_t shuffle(uint32_t value, uint32_t lane) {
    return __shfl_sync(kAllLanes, value, static_cast<int>(lane));
  }

  static __device__ __forceinline__ uint32_t ballot(bool vote) {
    return __ballot_sync(kAllLanes, vote);
  }

  static __device__ __forceinline__ uint32_t warp_max(uint32_t value) {
#if DECODEKIT_CUDA_ARCH >= 800
    return __reduce_max_sync(kAllLanes, value);
#else
    for (int by = 16; by > 0; by /= 2) value = max(value, __shfl_xor_sync(kAllLanes, value, by));
    return value;
#endif
  }

  static __device__ __forceinline__ uint32_t warp_min(uint32_t value) {
#if DECODEKIT_CUDA_ARCH >= 800
    return __reduce_min_sync(kAllLanes, value);
#else
    return ~warp_max(~value);
#endif
  }

  static __device__ __forceinline__ uint32_t warp_sum(uint32_t value) {
#if DECODEKIT_CUDA_ARCH >= 800
    return __reduce_add_sync(kAllLanes, value);
#else
    return shuffle(inclusive_sum(value), kWarpLanes - 1);
#endif
  }

  /// Not by CUB, whose header would double the time that this library takes to parse.
  static __device__ __forceinline__ uint32_t inclusive_sum(uint32_t value) {
    DECODEKIT_UNROLL
    for (uint32_t by = 1; by < kWarpLanes; by *= 2) {
      // As PTX, which also tells whether there is a lane that far below.
      asm volatile(
          "{ .reg .pred exists; .reg .b32 below;"
          "shfl.sync.up.b32 below|exists, %0, %1, 0, -1;"
          "@exists add.u32 %0, %0, below; }"
          : "+r"(value)
          : "r"(by));
    }
    return value;
  }

  // Arithmetic.

  static __device__ __forceinline__ uint32_t popcount(uint32_t word) {
    return static_cast<uint32_t>(__popc(word));
  }

  template <class Format, class Vectors>
  static __device__ __forceinline__ uint32_t max_key(Format /*format*/, Vectors vectors) {
    return detail::max_order_key<Format>(vectors);
  }

#if DECODEKIT_CUDA_ARCH >= 800
  // Written as PTX, these keep NaNs and subnormals under any compiler flag.

  template <class Vectors>
  static __device__ __forceinline__ uint32_t max_key(format::Fp32, Vectors vectors) {
    return format::Fp32::order_key(fold(vectors, [](uint32_t a, uint32_t b) {
      float larger;
      asm("max.NaN.f32 %0, %1, %2;"
          : "=f"(larger)
          : "f"(__uint_as_float(a)), "f"(__uint_as_float(b)));
      return __float_as_uint(larger);
    }));
  }

  template <class Vectors>
  static __device__ __forceinline__ uint32_t max_key(format::Fp16, Vectors vectors) {
    return format::Fp16::order_key(fold_halves(vectors, max_fp16x2));
  }

  template <class Vectors>
  static __device__ __forceinline__ uint32_t max_key(format::Bf16, Vectors vectors) {
    return format::Bf16::order_key(fold_halves(vectors, max_bf16x2));
  }

  /// An e5m2 is the top byte of an fp16.
  template <class Vectors>
  static __device__ __forceinline__ uint32_t max_key(format::Fp8E5M2, Vectors vectors) {
    return format::Fp8E5M2::order_key(fold_bytes(vectors, 0, max_fp16x2));
  }

  /// Above a byte of ones, an e4m3 is a bf16 in the same order, and a NaN only if it was one.
  template <class Vectors>
  static __device__ __forceinline__ uint32_t max_key(format::Fp8E4M3, Vectors vectors) {
    return format::Fp8E4M3::order_key(fold_bytes(vectors, 0xFF, max_bf16x2));
  }
#endif

  // Memory. No load is marked read-only, since such a load may move above await_inputs().

  template <uint32_t Words>
  static __device__ __forceinline__ detail::Pack<Words> load_pack(const void* from) {
    return *static_cast<const detail::Pack<Words>*>(from);
  }

  static __device__ __forceinline__ void store_vector(void* to, detail::Vector vector) {
    // As PTX, because the compiler splits a store of four equal words.
    asm volatile("st.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(vector.word[0]),
                 "r"(vector.word[1]), "r"(vector.word[2]), "r"(vector.word[3])
                 : "memory");
  }

  static __device__ __forceinline__ void atomic_add(uint32_t* to, uint32_t value) {
    atomicAdd(to, value);
  }

  static __device__ __forceinline__ void prefetch(const void* address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(address)));
  }

  /// Lets the next kernel start, up to its own await_inputs(), once every block has done so or
  /// ended.
  static __device__ __forceinline__ void let_next_start() {
#if DECODEKIT_CUDA_ARCH >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
  }

  /// Returns once the previous kernel's writes are visible.
  static __device__ __forceinline__ void await_inputs(bool lets_next_start = true) {
#if DECODEKIT_CUDA_ARCH >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
    if (lets_next_start) let_next_start();
  }

  static __device__ __forceinline__ void report(uint32_t* error_word, uint32_t fault) {
    if (error_word != nullptr) {
      atomicOr(error_word, fault);
    } else {
      detail::fail_loudly(fault);
    }
  }

  // The blocks of a cluster send results to the shared memory of its first block. All threads open
  // the mailbox, and those that use it await its opening; one thread of the first block owns it.

  static constexpr bool kHasClusters = DECODEKIT_CUDA_ARCH >= 900;

#if DECODEKIT_CUDA_ARCH >= 900
  static __device__ __forceinline__ void open_mailbox(uint64_t* mailbox, bool is_owner,
                                                      uint32_t bytes) {
    const uint32_t address = shared_address(mailbox);
    if (is_owner) {
      asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(address) : "memory");
      asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    __syncwarp();
    asm volatile("barrier.cluster.arrive.relaxed.aligned;" ::: "memory");
    if (is_owner) {
      asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address),
                   "r"(bytes)
                   : "memory");
    }
  }

  static __device__ __forceinline__ void await_mailbox_open() {
    asm volatile("barrier.cluster.wait;" ::: "memory");
  }

  /// Stores a value of 4 or 8 bytes to the first block's copy of `slot`.
  template <class T>
  static __device__ __forceinline__ void send(uint64_t* mailbox, T* slot, T value) {
    if constexpr (sizeof(T) == 4) {
      asm volatile(
          "st.async.shared::cluster.mbarrier::complete_tx::bytes.b32 [%0], %1, [%2];" ::"r"(
              in_first_block(slot)),
          "r"(detail::bit_cast<uint32_t>(value)), "r"(in_first_block(mailbox))
          : "memory");
    } else {
      asm volatile(
          "st.async.shared::cluster.mbarrier::complete_tx::bytes.b64 [%0], %1, [%2];" ::"r"(
              in_first_block(slot)),
          "l"(detail::bit_cast<uint64_t>(value)), "r"(in_first_block(mailbox))
          : "memory");
    }
  }

  /// Returns once all the expected bytes have arrived.
  static __device__ __forceinline__ void receive(uint64_t* mailbox) {
    for (uint32_t arrived = 0; arrived == 0;) {
      asm volatile(
          "{ .reg .pred done;"
          "mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 done, [%1], 0;"
          "selp.u32 %0, 1, 0, done; }"
          : "=r"(arrived)
          : "r"(shared_address(mailbox))
          : "memory");
    }
  }
#endif

 private:
  static constexpr uint32_t kAllLanes = 0xFFFFFFFF;

  template <uint32_t Count, class Max>
  static __device__ __forceinline__ uint32_t fold(detail::Array<detail::Vector, Count> vectors,
                                                  Max max) {
    uint32_t all = 0;
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < Count; ++i) {
      const auto& word = vectors.at[i].word;
      const uint32_t own = max(max(word[0], word[1]), max(word[2], word[3]));
      all = i == 0 ? own : max(all, own);
    }
    return all;
  }

  template <class Vectors, class Max>
  static __device__ __forceinline__ uint32_t fold_halves(Vectors vectors, Max max) {
    const uint32_t pair = fold(vectors, max);
    return max(pair, pair >> 16) & 0xFFFF;
  }

  /// Folds the bytes as the tops of halves that end in `low_byte`.
  template <class Vectors, class Max>
  static __device__ __forceinline__ uint32_t fold_bytes(Vectors vectors, uint32_t low_byte,
                                                        Max max) {
    for (detail::Vector& vector : vectors.at) {
      for (uint32_t& word : vector.word)
        word = max(__byte_perm(word, low_byte, 0x1404), __byte_perm(word, low_byte, 0x3424));
    }
    return fold_halves(vectors, max) >> 8;
  }

#if DECODEKIT_CUDA_ARCH >= 800
  static __device__ __forceinline__ uint32_t max_fp16x2(uint32_t a, uint32_t b) {
    asm("max.NaN.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
  }

  static __device__ __forceinline__ uint32_t max_bf16x2(uint32_t a, uint32_t b) {
    asm("max.NaN.bf16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
  }
#endif

#if DECODEKIT_CUDA_ARCH >= 900
  static __device__ __forceinline__ uint32_t shared_address(const void* pointer) {
    return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
  }

  static __device__ __forceinline__ uint32_t in_first_block(const void* pointer) {
    uint32_t address;
    asm("mapa.shared::cluster.u32 %0, %1, 0;" : "=r"(address) : "r"(shared_address(pointer)));
    return address;
  }
#endif
};

}  // namespace decodekit::cuda
