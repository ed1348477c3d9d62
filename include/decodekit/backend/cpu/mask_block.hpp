// The mask bits of one block of columns, in the form that the vector kernels take.
#pragma once

#include "decodekit/backend/cpu/prefetch.hpp"
#include "decodekit/backend/cpu/processor.hpp"
#include "decodekit/core/token_mask.hpp"

namespace decodekit::detail::cpu {

/// A block is held in pairs of mask words.
inline constexpr uint32_t kPairBits = 2 * kWordBits;
inline constexpr uint32_t kBlockPairs = kBlockColumns / kPairBits;
inline constexpr uint32_t kBlockWords = kBlockColumns / kWordBits;

/// Bit `i` is set if the block has a column `i`, and it is allowed.
struct MaskBlock {
  /// The block of `count` columns whose word `i` is `word_at(i)`.
  template <class WordAt>
  static DECODEKIT_SIMD MaskBlock of(uint32_t count, WordAt word_at) {
    MaskBlock block{};
    DECODEKIT_SIMD_UNROLL
    for (uint32_t i = 0; i < kBlockPairs; ++i) {
      if (i * kPairBits >= count) break;
      const uint64_t high = i * kPairBits + kWordBits < count ? word_at(2 * i + 1) : 0;
      block.pairs[i] = high << kWordBits | word_at(2 * i);
    }
    return block;
  }

  [[nodiscard]] DECODEKIT_SIMD uint32_t word(uint32_t i) const {
    return static_cast<uint32_t>(pairs[i / 2] >> i % 2 * kWordBits);
  }

  [[nodiscard]] DECODEKIT_SIMD uint32_t word_from(uint32_t column) const {
    const uint64_t* pair = pairs + column / kPairBits;
    const uint32_t shift = column % kPairBits;
    return static_cast<uint32_t>(pair[0] >> shift | pair[1] << 1 << (kPairBits - 1 - shift));
  }

  /// The last is zero, so that a word can be read from any column on.
  uint64_t pairs[kBlockPairs + 1];
};

DECODEKIT_SIMD uint32_t count_allowed(const MaskBlock& block) {
  int count = 0;
  DECODEKIT_SIMD_UNROLL
  for (uint32_t i = 0; i < kBlockPairs; ++i) count += __builtin_popcountll(block.pairs[i]);
  return static_cast<uint32_t>(count);
}

DECODEKIT_SIMD bool allows_none(const MaskBlock& block) {
  uint64_t any = 0;
  DECODEKIT_SIMD_UNROLL
  for (uint32_t i = 0; i < kBlockPairs; ++i) any |= block.pairs[i];
  return any == 0;
}

/// The columns of a block of `count` that it bans.
DECODEKIT_SIMD MaskBlock complement(const MaskBlock& block, uint32_t count) {
  return MaskBlock::of(
      count, [&](uint32_t i) { return ~block.word(i) & low_bits(count - i * kWordBits); });
}

/// Calls `visit(column)` for each allowed column of a block, in ascending order.
template <class Visit>
DECODEKIT_SIMD void for_each_allowed(const MaskBlock& block, uint32_t count, Visit visit) {
  for (uint32_t first = 0; first < count; first += kPairBits) {
    for (uint64_t bits = block.pairs[first / kPairBits]; bits != 0; bits &= bits - 1) {
      visit(first + static_cast<uint32_t>(__builtin_ctzll(bits)));
    }
  }
}

template <class Visit>
DECODEKIT_SIMD void for_each_allowed(NoMask /*mask*/, uint32_t count, Visit visit) {
  for (uint32_t column = 0; column < count; ++column) visit(column);
}

/// The bit that each lane stands for in part `Part` of a mask word, a part being as wide as a lane.
template <uint32_t LaneBits, uint32_t Part>
struct LaneFlag {
  static constexpr uint64_t at(uint64_t lane) {
    return lane / LaneBits == Part ? uint64_t{1} << lane % LaneBits : 0;
  }
};

/// Nonzero in lane `i` if bit `i` is set.
template <class V, uint32_t Part = 0>
DECODEKIT_SIMD V lane_flags(uint32_t bits) {
  const V flags =
      V::all(bits >> Part * V::kLaneBits) & V::template table<LaneFlag<V::kLaneBits, Part>>();
  if constexpr ((Part + 1) * V::kLaneBits < V::kLanes) {
    return flags | lane_flags<V, Part + 1>(bits);
  } else {
    return flags;
  }
}

/// The lanes of `values`, with `fill` in those whose bit is clear.
template <class V>
DECODEKIT_SIMD V keep_lanes(uint32_t bits, const V& values, const V& fill) {
  static_assert(V::kLanes <= kWordBits);
  return blend(equal(lane_flags<V>(bits), V{}), fill, values);
}

/// The lanes of `values`, whose first is `column`, with `fill` in those that are banned.
template <class V>
DECODEKIT_SIMD V keep_allowed(const MaskBlock& block, uint32_t column, const V& values,
                              const V& fill) {
  return keep_lanes(block.word_from(column), values, fill);
}

template <class V>
DECODEKIT_SIMD V keep_allowed(NoMask /*mask*/, uint32_t /*column*/, const V& values,
                              const V& /*fill*/) {
  return values;
}

}  // namespace decodekit::detail::cpu
