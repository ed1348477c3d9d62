// Rewrites masks over tokens as masks over columns, 32 at a time.
//
// Once the masks are transposed, one word tells a token about all of them. So a column follows the
// token map once, and not once for each row.
#pragma once

#include "decodekit/backend/cpu/bit_squares.hpp"
#include "decodekit/backend/cpu/mask_block.hpp"
#include "decodekit/core/span.hpp"

namespace decodekit::detail::cpu {

/// The masks of some positions of a band, over one piece of the columns.
struct TranslatedMasks {
  static constexpr uint32_t kMaxMasks = kWordBits;
  static constexpr uint32_t kMaxPositions = 128;
  static constexpr uint32_t kMaxColumns = 8192;
  static constexpr uint8_t kNotTranslated = UINT8_MAX;

  [[nodiscard]] DECODEKIT_SIMD bool holds(uint32_t position) const {
    return slots[position - band.begin] != kNotTranslated;
  }

  [[nodiscard]] DECODEKIT_SIMD MaskRow of(uint32_t position) const {
    return {rewound(words[slots[position - band.begin]], piece.begin / kWordBits), piece.end};
  }

  Range band;
  /// It starts at a multiple of kBlockColumns.
  Range piece;
  /// Each position's place in `sources` and `words`.
  uint8_t slots[kMaxPositions];
  /// Spare slots repeat a mask, so that loads need no condition.
  const uint32_t* sources[kMaxMasks];
  /// The padding keeps the rows in different sets of the cache.
  alignas(kCacheLine) uint32_t words[kMaxMasks][(kMaxColumns / 8 + kCacheLine) / sizeof(uint32_t)];
};

/// Fills in `words`. The masks must cover the piece's tokens, and at least kBlockColumns.
struct Translate {
  template <uint32_t Bytes, class Offset>
  static DECODEKIT_SIMD void run(const MaskSource& masks, const Offset* offsets,
                                 TranslatedMasks* translated) {
    using V = Simd<uint32_t, Bytes>;
    constexpr uint32_t kWidth = BitSquares<Bytes>::kColumns;
    static_assert(kWidth <= kBlockColumns);
    const uint32_t last_window = ceil_div(masks.tokens, kWordBits) - V::kLanes;
    const uint32_t shard = masks.first_column;
    const Range piece = translated->piece;
    BitSquares<Bytes> window;
    BitSquares<Bytes> block{};
    // No token lies in the first window.
    uint32_t first_token = 0 - kWidth;
    for (uint32_t first = piece.begin; first < piece.end; first += kWidth) {
      for (uint32_t i = 0; i < piece.from(first, kWidth).size(); ++i) {
        const uint32_t column = shard + first + i;
        const uint32_t token = offset_token(column, static_cast<int32_t>(load(offsets + column)));
        if (__builtin_expect(token - first_token >= kWidth, 0)) {
          const uint32_t word = smaller(token / kWidth * V::kLanes, last_window);
          window.transpose([&](uint32_t slot) DECODEKIT_SIMD_LAMBDA {
            prefetch(translated->sources[slot] + word, 4 * kCacheLine);
            return V::load(translated->sources[slot] + word);
          });
          first_token = word * kWordBits;
        }
        block.column(i) = window.column(token - first_token);
      }
      block.transpose([&](uint32_t i) DECODEKIT_SIMD_LAMBDA { return block.row(i); });
      DECODEKIT_SIMD_UNROLL
      for (uint32_t slot = 0; slot < TranslatedMasks::kMaxMasks; ++slot)
        block.row(slot).store(translated->words[slot] + (first - piece.begin) / kWordBits);
    }
  }
};

}  // namespace decodekit::detail::cpu
