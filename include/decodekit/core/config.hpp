// The one place outside backend/ that knows which compiler is reading the headers.
#pragma once

#if defined(__CUDACC_RTC__)
#include <cuda/std/cstdint>
#elif defined(__METAL_VERSION__)
#include <metal_stdlib>
// Metal 3 is C++14, and takes `if constexpr` as an extension.
#pragma clang diagnostic ignored "-Wc++17-extensions"
#else
#include <cstdint>
#include <cstring>
#endif

#define DECODEKIT_VERSION_MAJOR 0
#define DECODEKIT_VERSION_MINOR 1
#define DECODEKIT_VERSION_PATCH 0

// DECODEKIT_FUNCTION runs anywhere; DECODEKIT_LANE_FUNCTION runs only inside a kernel.
#if defined(__CUDACC__)
#define DECODEKIT_FUNCTION __host__ __device__ __forceinline__
#define DECODEKIT_LANE_FUNCTION __device__ __forceinline__
#elif defined(__CCE__)
#define DECODEKIT_FUNCTION inline __attribute__((always_inline))[host, aicore]
#define DECODEKIT_LANE_FUNCTION inline __attribute__((always_inline))[aicore]
#elif defined(__METAL_VERSION__)
#define DECODEKIT_FUNCTION inline __attribute__((always_inline))
#define DECODEKIT_LANE_FUNCTION DECODEKIT_FUNCTION
#else
#define DECODEKIT_FUNCTION inline
#define DECODEKIT_LANE_FUNCTION inline
#endif

// Lets one template call a host-only functor on the CPU and a device-only one in a kernel.
#if defined(__NVCC__)
#define DECODEKIT_CALLS_ANY_FUNCTOR _Pragma("nv_exec_check_disable")
#else
#define DECODEKIT_CALLS_ANY_FUNCTOR
#endif

#define DECODEKIT_PRAGMA(text) _Pragma(#text)
#if defined(__CUDA_ARCH__) || defined(__METAL_VERSION__)
#define DECODEKIT_UNROLL DECODEKIT_PRAGMA(unroll)
#define DECODEKIT_UNROLL_BY(times) DECODEKIT_PRAGMA(unroll times)
#else
#define DECODEKIT_UNROLL
#define DECODEKIT_UNROLL_BY(times)
#endif

// Address spaces, which Metal wants on every pointer, reference and constant, and Ascend's
// compiler on pointers to device memory.
#if defined(__METAL_VERSION__)
#define DECODEKIT_GLOBAL device
#define DECODEKIT_SHARED threadgroup
#define DECODEKIT_THREAD thread
#define DECODEKIT_PARAMETER constant
#define DECODEKIT_CONSTANT constant constexpr
#else
#if defined(__CCE__)
#define DECODEKIT_GLOBAL __gm__
#else
#define DECODEKIT_GLOBAL
#endif
#define DECODEKIT_SHARED
#define DECODEKIT_THREAD
#define DECODEKIT_PARAMETER
#define DECODEKIT_CONSTANT inline constexpr
#endif

namespace decodekit {

#if defined(__CUDACC_RTC__)
using ::cuda::std::int16_t, ::cuda::std::int32_t, ::cuda::std::int64_t;
using ::cuda::std::uint8_t, ::cuda::std::uint16_t, ::cuda::std::uint32_t, ::cuda::std::uint64_t;
#elif !defined(__METAL_VERSION__)
using std::int16_t, std::int32_t, std::int64_t;
using std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t;
#endif

namespace detail {

template <class To, class From>
DECODEKIT_FUNCTION To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From), "bit_cast needs types of one size");
  To to;
#if defined(__CCE__)
  __builtin_memcpy(&to, &from, sizeof(To));
#elif defined(__METAL_VERSION__)
  // Metal has no memcpy, and its as_type takes no structs.
  for (uint32_t i = 0; i < sizeof(To); ++i) {
    reinterpret_cast<thread uint8_t*>(&to)[i] = reinterpret_cast<thread uint8_t*>(&from)[i];
  }
#else
  memcpy(static_cast<void*>(&to), &from, sizeof(To));
#endif
  return to;
}

// Kernels see a caller's floats as integers. A host kernel is inlined into its caller, so there
// the accesses go through memcpy to stay clear of the aliasing rules.
template <class T>
DECODEKIT_FUNCTION T load(DECODEKIT_GLOBAL const T* from) {
#if defined(__CUDA_ARCH__) || defined(__CCE__) || defined(__METAL_VERSION__)
  return *from;
#else
  T value;
  memcpy(static_cast<void*>(&value), static_cast<const void*>(from), sizeof(T));
  return value;
#endif
}

template <class T>
DECODEKIT_FUNCTION void store(DECODEKIT_GLOBAL T* to, T value) {
#if defined(__CUDA_ARCH__) || defined(__CCE__) || defined(__METAL_VERSION__)
  *to = value;
#else
  memcpy(static_cast<void*>(to), static_cast<const void*>(&value), sizeof(T));
#endif
}

/// Fills each 16-bit half of a word with its top bit.
DECODEKIT_FUNCTION uint32_t spread_half_signs(uint32_t word) {
#if defined(__CUDA_ARCH__)
  asm("prmt.b32 %0, %0, 0, 0xBB99;" : "+r"(word));
  return word;
#else
  return (word >> 15 & 0x00010001) * 0xFFFF;
#endif
}

/// Takes the even fields of `Size` bits, or the odd ones, from `low` and `high` in turn. Left to
/// itself, nvcc spends twice the instructions.
template <uint32_t Size, bool Odd>
DECODEKIT_FUNCTION uint32_t interleave(uint32_t low, uint32_t high) {
  constexpr uint32_t kEven = 0xFFFFFFFF / ((1U << Size) + 1);
#if defined(__CUDA_ARCH__)
  constexpr uint32_t kBytes = (Size == 8 ? 0x6240 : 0x5410) + (Odd ? Size / 8 * 0x1111 : 0);
  if constexpr (Size >= 8) return __byte_perm(low, high, kBytes);
#endif
  low >>= Odd ? Size : 0;
  high <<= Odd ? 0 : Size;
#if defined(__CUDA_ARCH__)
  asm("lop3.b32 %0, %0, %1, %2, 0xE2;" : "+r"(low) : "n"(kEven), "r"(high));
  return low;
#else
  return (low & kEven) | (high & ~kEven);
#endif
}

/// Tells the compiler what it cannot see of a pointer that may have come from a table.
template <class T>
DECODEKIT_FUNCTION DECODEKIT_GLOBAL T* in_global_memory(DECODEKIT_GLOBAL T* pointer) {
#if defined(__CUDA_ARCH__)
  // The empty statement keeps the pointer one value, to which the assumption then sticks.
  asm("" : "+l"(pointer));
  __builtin_assume(__isGlobal(pointer));
#endif
  return pointer;
}

template <class T>
DECODEKIT_FUNCTION uint64_t address_of(DECODEKIT_GLOBAL const T* pointer) {
  return reinterpret_cast<uint64_t>(pointer);
}

}  // namespace detail
}  // namespace decodekit
