#pragma once

#include "decodekit/warp/team.hpp"

namespace decodekit {
namespace detail {

DECODEKIT_FUNCTION constexpr uint32_t binary_digits(uint32_t value) {
  uint32_t digits = 0;
  for (; value != 0; value /= 2) ++digits;
  return digits;
}

/// Adds up a thread's words in each of the 32 positions: word `i` of the result holds binary digit
/// `i` of the sums.
template <uint32_t Words>
DECODEKIT_LANE_FUNCTION Array<uint32_t, binary_digits(Words)> add_bitwise(
    Array<uint32_t, Words> words) {
  Array<uint32_t, binary_digits(Words)> digits{{words.at[0]}};
  if constexpr (Words > 1) {
    Array<uint32_t, Words / 2> carries;
    DECODEKIT_UNROLL
    for (uint32_t i = 1; i < Words; i += 2) {
      const uint32_t a = words.at[i];
      const uint32_t b = i + 1 < Words ? words.at[i + 1] : 0;
      carries.at[i / 2] = choose_bits(a ^ b, digits.at[0], a);
      digits.at[0] ^= a ^ b;
    }
    const auto higher = add_bitwise(carries);
    DECODEKIT_UNROLL
    for (uint32_t i = 1; i < binary_digits(Words); ++i) digits.at[i] = higher.at[i - 1];
  }
  return digits;
}

/// The positions in a word whose number has the bit `size` set.
DECODEKIT_FUNCTION constexpr uint32_t positions_with(uint32_t size) {
  return kAllBits / ((1U << size) + 1) << size;
}

DECODEKIT_FUNCTION uint32_t reverse_bits(uint32_t word) {
  DECODEKIT_UNROLL
  for (uint32_t size = 1; size < kWordBits; size *= 2) {
    word = choose_bits(positions_with(size), word << size, word >> size);
  }
  return word;
}

using TwoWords = Array<uint32_t, 2>;

DECODEKIT_FUNCTION TwoWords swap_bits(TwoWords words, uint32_t positions) {
  const uint32_t change = (words.at[0] ^ words.at[1]) & positions;
  return {{words.at[0] ^ change, words.at[1] ^ change}};
}

/// Lane `c` gets bit `c` of every lane's word, in no useful order, for each of two words.
///
/// The first word is rotated so that its bit `p` belongs `p` lanes further on, and gets there in a
/// step for each binary digit of `p`. The second is mirrored, so it moves the bits that the first
/// does not, and the two share their shuffles.
template <class Lanes>
DECODEKIT_LANE_FUNCTION TwoWords gather_columns(Lanes lanes, uint32_t first, uint32_t second) {
  const uint32_t mirrored = reverse_bits(second);
  TwoWords words{
      {funnel_shift(first, first, lanes.rank), funnel_shift(mirrored, mirrored, 0 - lanes.rank)}};
  uint32_t swapped = 0;
  DECODEKIT_UNROLL
  for (uint32_t size = 1; size < kWarpLanes; size *= 2) {
    words = swap_bits(words, swapped ^ positions_with(size));
    swapped = positions_with(size);
    words.at[1] = Lanes::shuffle(words.at[1], (lanes.rank - size) % kWarpLanes);
  }
  return swap_bits(words, swapped);
}

/// For each of the words, lane `c` gets the number of lanes in which it has bit `c` set.
template <uint32_t Words, class Lanes>
DECODEKIT_LANE_FUNCTION Array<uint32_t, Words> count_columns(Lanes lanes,
                                                             Array<uint32_t, Words> words) {
  DECODEKIT_UNROLL
  for (uint32_t i = 0; i < Words; i += 2) {
    const TwoWords pair = gather_columns(lanes, words.at[i], i + 1 < Words ? words.at[i + 1] : 0);
    words.at[i] = Lanes::popcount(pair.at[0]);
    if (i + 1 < Words) words.at[i + 1] = Lanes::popcount(pair.at[1]);
  }
  return words;
}

}  // namespace detail

namespace warp {

/// Lane `c` gets the number of the warp's 32 x `Words` words that have bit `c` set.
template <class Lanes, uint32_t Words>
DECODEKIT_LANE_FUNCTION uint32_t
vertical_popcount(Lanes lanes, DECODEKIT_THREAD const uint32_t (&words)[Words]) {
  detail::Array<uint32_t, Words> copy;
  DECODEKIT_UNROLL
  for (uint32_t i = 0; i < Words; ++i) copy.at[i] = words[i];
  const auto digits = detail::count_columns(lanes, detail::add_bitwise(copy));
  uint32_t count = 0;
  DECODEKIT_UNROLL
  for (uint32_t i = 0; i < detail::binary_digits(Words); ++i) count += digits.at[i] << i;
  return count;
}

}  // namespace warp
}  // namespace decodekit
