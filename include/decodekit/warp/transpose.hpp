// Transposes of 32 x 32 bits. Within a thread one takes fewer instructions, and across a warp less
// time and fewer registers.
#pragma once

#include "decodekit/warp/team.hpp"

namespace decodekit {
namespace detail {

/// Bit `r` of word `c` of the result is bit `c` of word `r`.
template <uint32_t Size = kWordBits / 2>
DECODEKIT_FUNCTION Array<uint32_t, kWordBits> transposed(Array<uint32_t, kWordBits> words) {
  DECODEKIT_UNROLL
  for (uint32_t i = 0; i < kWordBits; ++i) {
    if ((i & Size) != 0) continue;
    // Partners swap the off-diagonal blocks of this size.
    const uint32_t upper = words.at[i];
    words.at[i] = interleave<Size, false>(upper, words.at[i + Size]);
    words.at[i + Size] = interleave<Size, true>(upper, words.at[i + Size]);
  }
  if constexpr (Size > 1) words = transposed<Size / 2>(words);
  return words;
}

/// Transposes the 32 x 32 bits of a warp: bit `r` of lane `c`'s result is bit `c` of lane `r`.
template <class Lanes>
DECODEKIT_LANE_FUNCTION uint32_t transpose_bits(Lanes lanes, uint32_t word) {
  DECODEKIT_UNROLL
  for (uint32_t size = kWarpLanes / 2; size > 0; size /= 2) {
    // Partners swap the off-diagonal blocks of this size.
    const uint32_t kept = kAllBits / ((1U << size) + 1) << (lanes.rank & size);
    const uint32_t other = Lanes::shuffle(word, lane_of(lanes) ^ size);
    word = choose_bits(kept, word, funnel_shift(other, other, 2 * (lanes.rank & size) - size));
  }
  return word;
}

}  // namespace detail
}  // namespace decodekit
