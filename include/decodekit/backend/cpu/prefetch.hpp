// Hints that keep memory busy while a kernel computes. They never fault, so they may pass a view.
#pragma once

#include "decodekit/backend/cpu/simd.hpp"

namespace decodekit::detail::cpu {

inline constexpr uint32_t kCacheLine = 64;

/// About what a fast core reads in the time that memory takes to answer.
inline constexpr uint32_t kLookAheadBytes = 8192;

/// The look-ahead along a mask, which is read more slowly.
inline constexpr uint32_t kMaskAheadBytes = kLookAheadBytes / 4;

/// Asks for the line that lies `ahead` bytes past `data`.
DECODEKIT_SIMD void prefetch(const void* data, uint64_t ahead = 0) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave an allocation
  __builtin_prefetch(reinterpret_cast<const void*>(address_of(data) + ahead));
}

/// The same for each line of `bytes`.
DECODEKIT_SIMD void prefetch_lines(const void* data, uint64_t bytes, uint64_t ahead = 0) {
  for (uint64_t line = 0; line < bytes; line += kCacheLine) prefetch(data, ahead + line);
}

}  // namespace decodekit::detail::cpu
