// Which columns of a row its packed token mask allows.
#pragma once

#include "decodekit/core/fault.hpp"
#include "decodekit/core/row_source.hpp"

namespace decodekit {

/// What becomes of columns that the mask does not cover, padding included.
enum class Uncovered : uint8_t { kRefuse, kKeep, kBan };

/// One row's mask. Token `t` is allowed when bit `t % 32` of word `t / 32` is set.
struct MaskRow {
  DECODEKIT_GLOBAL const uint32_t* words;
  /// The mask speaks for the tokens below this, and no word past them is read.
  uint32_t tokens;
  /// Whether the other tokens are allowed.
  bool keep_uncovered = false;
  /// The token of the row's column 0.
  uint32_t first_token = 0;
};

namespace detail {

/// Allows every column, at no cost.
struct NoMask {};

/// Column `c` of the whole vocabulary stands for token `c + offsets[c]`.
struct TokenMap {
  IntArray offsets;
  /// Tokens from here up are banned padding, under a mask or not.
  uint32_t real_tokens;
};

struct MappedMaskRow {
  MaskRow mask;
  TokenMap map;
};

/// The complement of a mask.
template <class Mask>
struct Banned {
  Mask mask;
};

/// The masks of a whole call.
struct MaskSource {
  uint32_t tokens;
  uint32_t first_column;
  bool keep_uncovered;
  /// Whether it is a fault for the token map to name a token that is not real.
  bool refuse_padding;
  TokenMap map;
  RowSource<const uint32_t> rows;
};

DECODEKIT_FUNCTION MaskRow mask_row(MaskSource source, FoundRow<const uint32_t> found) {
  if (found.row < 0) return {nullptr, 0, true, source.first_column};
  return {found.data, source.tokens, source.keep_uncovered, source.first_column};
}

/// The token of a column, from its offset. It is above kMaxExtent if the map is faulty.
DECODEKIT_FUNCTION uint32_t offset_token(uint32_t column, int32_t offset) {
  return column + static_cast<uint32_t>(offset);
}

DECODEKIT_FUNCTION uint32_t offset_token(uint32_t column, int64_t offset) {
  const uint64_t token = column + static_cast<uint64_t>(offset);
  return token >> kWordBits == 0 ? static_cast<uint32_t>(token) : kAllBits;
}

/// The token of a column of the whole vocabulary.
DECODEKIT_FUNCTION uint32_t token_of(TokenMap map, uint32_t column) {
  return offset_token(column, read(map.offsets, column));
}

template <uint32_t Count, class Offset>
DECODEKIT_FUNCTION Array<uint32_t, Count> tokens_of(DECODEKIT_GLOBAL const Offset* offsets,
                                                    uint32_t first, uint32_t spacing,
                                                    uint32_t last) {
  Array<uint32_t, Count> tokens;
  DECODEKIT_UNROLL
  for (uint32_t i = 0; i < Count; ++i) {
    const uint32_t column = smaller(first + i * spacing, last);
    tokens.at[i] = offset_token(column, load(offsets + column));
  }
  return tokens;
}

/// The tokens of evenly spaced columns, with `last` in place of those past it. The map must exist.
template <uint32_t Count>
DECODEKIT_FUNCTION Array<uint32_t, Count> tokens_of(TokenMap map, uint32_t first, uint32_t spacing,
                                                    uint32_t last) {
  return map.offsets.narrow != nullptr ? tokens_of<Count>(map.offsets.narrow, first, spacing, last)
                                       : tokens_of<Count>(map.offsets.wide, first, spacing, last);
}

/// Whether no rule says what to do with a token that the map names.
DECODEKIT_FUNCTION bool is_faulty_token(MaskSource source, uint32_t token) {
  return token >= (source.refuse_padding ? source.map.real_tokens : kMaxExtent + 1);
}

/// The same for a column of the call's logits.
DECODEKIT_FUNCTION bool is_faulty_column(MaskSource source, uint32_t column) {
  return is_faulty_token(source, token_of(source.map, source.first_column + column));
}

// column_bits(mask, column, count) has bit i set if the mask holds column + i, for i < count <= 32.

DECODEKIT_FUNCTION uint32_t column_bits(NoMask /*mask*/, uint32_t /*column*/, uint32_t count) {
  return low_bits(count);
}

DECODEKIT_FUNCTION uint32_t column_bits(MaskRow mask, uint32_t column, uint32_t count) {
  const uint32_t token = mask.first_token + column;
  const uint32_t covered = smaller(count, distance_to(mask.tokens, token));
  const uint32_t word = token / kWordBits;
  const uint32_t low = covered != 0 ? load(mask.words + word) : 0;
  const uint32_t high = token % kWordBits + covered > kWordBits ? load(mask.words + word + 1) : 0;
  return choose_bits(low_bits(covered), funnel_shift(low, high, token),
                     mask.keep_uncovered ? low_bits(count) : 0);
}

/// 1 if the mask allows a token that its map has named.
DECODEKIT_FUNCTION uint32_t token_bit(MappedMaskRow row, uint32_t token) {
  const uint32_t kept = token < (row.mask.keep_uncovered ? row.map.real_tokens : 0) ? kAllBits : 0;
  const uint32_t word = token < row.mask.tokens ? load(row.mask.words + token / kWordBits) : kept;
  return word >> (token % kWordBits) & 1;
}

DECODEKIT_FUNCTION uint32_t column_bits(MappedMaskRow row, uint32_t column, uint32_t count) {
  uint32_t bits = 0;
  for (uint32_t i = 0; i < count; ++i)
    bits |= token_bit(row, token_of(row.map, row.mask.first_token + column + i)) << i;
  return bits;
}

template <class Mask>
DECODEKIT_FUNCTION uint32_t column_bits(Banned<Mask> banned, uint32_t column, uint32_t count) {
  return ~column_bits(banned.mask, column, count) & low_bits(count);
}

}  // namespace detail
}  // namespace decodekit
