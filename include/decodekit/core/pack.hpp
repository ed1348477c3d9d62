// Several elements in whole words, moved by one aligned access.
#pragma once

#include "decodekit/core/integers.hpp"

namespace decodekit {
namespace detail {

template <uint32_t Words>
struct alignas(4 * Words) Pack {
  uint32_t word[Words];
};

DECODEKIT_CONSTANT uint32_t kVectorWords = 4;
DECODEKIT_CONSTANT uint32_t kVectorBytes = 16;
using Vector = Pack<kVectorWords>;

template <class Bits>
DECODEKIT_FUNCTION constexpr uint32_t per_vector() {
  return kVectorBytes / sizeof(Bits);
}

/// How many vectors hold a thread's items.
template <class TileShape, class Bits>
DECODEKIT_FUNCTION constexpr uint32_t vectors_per_thread() {
  return ceil_div<uint32_t>(TileShape::kItems, per_vector<Bits>());
}

template <class Bits, uint32_t Words>
DECODEKIT_FUNCTION uint32_t element(Pack<Words> pack, uint32_t i) {
  constexpr uint32_t kBits = 8 * sizeof(Bits);
  return pack.word[i * kBits / kWordBits] >> (i * kBits % kWordBits) & low_bits(kBits);
}

/// Every bit of the elements of word `w` whose flags are set. `flags` has no bits past a vector,
/// or for 4-byte elements past the first 16.
template <class Bits>
DECODEKIT_FUNCTION uint32_t flagged_bits(uint32_t flags, uint32_t w) {
  if constexpr (sizeof(Bits) == 4) {
    // The product moves the word's flag to the signs of both halves.
    return spread_half_signs(flags * (0x80008000U >> w));
  } else if constexpr (sizeof(Bits) == 2) {
    // The product moves the word's two flags to the signs of its halves.
    return spread_half_signs(flags * (0x40008000U >> 2 * w));
  } else {
    // The product moves the word's four flags to the lowest bits of its bytes.
    return ((flags >> 4 * w & 0xF) * 0x00204081 & 0x01010101) * 0xFF;
  }
}

/// Keeps element `i` where bit `i` of `flags` is set, and puts `fill` elsewhere.
template <class Bits>
DECODEKIT_FUNCTION Vector keep_elements(Vector vector, uint32_t flags, uint32_t fill) {
  const uint32_t filled_word = fill * (kAllBits / low_bits(8 * sizeof(Bits)));
  DECODEKIT_UNROLL
  for (uint32_t w = 0; w < kVectorWords; ++w) {
    vector.word[w] = choose_bits(flagged_bits<Bits>(flags, w), vector.word[w], filled_word);
  }
  return vector;
}

/// The pack that starts `bytes` into low:high, for `bytes` below the size of a pack.
template <uint32_t Words>
DECODEKIT_FUNCTION Pack<Words> shift_pack(Pack<Words> low, Pack<Words> high, uint32_t bytes) {
  Array<uint32_t, 2 * Words> both;
  DECODEKIT_UNROLL
  for (uint32_t w = 0; w < Words; ++w) {
    both.at[w] = low.word[w];
    both.at[Words + w] = high.word[w];
  }
  // One bit of the distance at a time, because a run-time index would move the words to memory.
  DECODEKIT_UNROLL
  for (uint32_t by = Words / 2; by > 0; by /= 2) {
    DECODEKIT_UNROLL
    for (uint32_t w = 0; w < Words + by; ++w) {
      both.at[w] = (bytes & 4 * by) != 0 ? both.at[w + by] : both.at[w];
    }
  }
  DECODEKIT_UNROLL
  for (uint32_t w = 0; w < Words; ++w) {
    low.word[w] = funnel_shift(both.at[w], both.at[w + 1], 8 * bytes);
  }
  return low;
}

/// The highest order key in some vectors. A backend with a packed maximum does better.
template <class Format, uint32_t Count>
DECODEKIT_FUNCTION uint32_t max_order_key(Array<Vector, Count> vectors) {
  using Bits = typename Format::Bits;
  uint32_t key = 0;
  DECODEKIT_UNROLL
  for (uint32_t i = 0; i < Count * per_vector<Bits>(); ++i) {
    const Vector vector = vectors.at[i / per_vector<Bits>()];
    key = larger(key, Format::order_key(element<Bits>(vector, i % per_vector<Bits>())));
  }
  return key;
}

}  // namespace detail
}  // namespace decodekit
