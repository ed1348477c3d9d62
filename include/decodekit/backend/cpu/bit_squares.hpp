// Transposes 32 x 32 bits in each lane of a vector.
#pragma once

#include "decodekit/backend/cpu/simd.hpp"

namespace decodekit::detail::cpu {

/// 32 rows of bits, each as wide as a vector, or the transpose of such rows.
template <uint32_t Bytes>
class BitSquares {
 public:
  using V = Simd<uint32_t, Bytes>;
  static constexpr uint32_t kColumns = V::kLanes * kWordBits;

  /// Becomes the transpose of the vectors `row_at(i)`, which may be its own.
  template <class RowAt>
  DECODEKIT_SIMD void transpose(RowAt row_at) {
    swap_blocks<4, 8>(row_at);
    swap_blocks<8, 1>([&](uint32_t i) DECODEKIT_SIMD_LAMBDA { return row(i); });
  }

  [[nodiscard]] DECODEKIT_SIMD V row(uint32_t i) const { return V::load(words_[i]); }

  /// In a transpose, the word with a bit for each row.
  DECODEKIT_SIMD uint32_t& column(uint32_t i) { return words_[i % kWordBits][i / kWordBits]; }

 private:
  /// The steps among each `Count` rows that lie `Spacing` apart. So many fit in registers.
  template <uint32_t Count, uint32_t Spacing, class RowAt>
  DECODEKIT_SIMD void swap_blocks(RowAt row_at) {
    DECODEKIT_SIMD_NO_UNROLL
    for (uint32_t group = 0; group < kWordBits / Count; ++group) {
      const uint32_t first = Spacing == 1 ? group * Count : group;
      V rows[Count];
      DECODEKIT_SIMD_UNROLL
      for (uint32_t i = 0; i < Count; ++i) rows[i] = row_at(first + i * Spacing);
      DECODEKIT_SIMD_UNROLL
      for (uint32_t apart = Count / 2; apart > 0; apart /= 2) {
        DECODEKIT_SIMD_UNROLL
        for (uint32_t i = 0; i < Count; ++i) {
          if ((i & apart) == 0) swap_off_diagonal(rows[i], rows[i + apart], apart * Spacing);
        }
      }
      DECODEKIT_SIMD_UNROLL
      for (uint32_t i = 0; i < Count; ++i) rows[i].store(words_[first + i * Spacing]);
    }
  }

  static DECODEKIT_SIMD void swap_off_diagonal(V& upper, V& lower, uint32_t size) {
    const V changes = (upper >> size ^ lower) & V::all(kAllBits / ((1U << size) + 1));
    upper = upper ^ changes << size;
    lower = lower ^ changes;
  }

  alignas(Bytes) uint32_t words_[kWordBits][V::kLanes];
};

}  // namespace decodekit::detail::cpu
