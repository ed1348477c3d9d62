// Lists the columns of a mask for as long as it is sparse.
#pragma once

#include "decodekit/backend/cpu/column_list.hpp"

namespace decodekit::detail::cpu {

struct SparseStretch {
  /// Takes covered columns, and returns the one where the mask gets dense or the list full.
  template <uint32_t Bytes>
  static DECODEKIT_SIMD uint32_t run(MaskRow mask, Range columns, ColumnList* list) {
    constexpr int kFewBits = 12;
    const Range tokens{mask.first_token + columns.begin, mask.first_token + columns.end};
    const Range words{tokens.begin / kWordBits, ceil_div(tokens.end, kWordBits)};
    for (uint32_t start = words.begin; start < words.end; start += 2 * kPairBits) {
      uint64_t pairs =
          nonzero_pairs<Bytes>(mask.words + start, words.from(start, 2 * kPairBits).size());
      for (; pairs != 0; pairs &= pairs - 1) {
        const uint32_t word = start + 2 * static_cast<uint32_t>(__builtin_ctzll(pairs));
        const uint32_t token = word * kWordBits;
        uint64_t bits = load(mask.words + word);
        if (word + 1 < words.end) bits |= uint64_t{load(mask.words + word + 1)} << kWordBits;
        if (token < tokens.begin) bits &= UINT64_MAX << (tokens.begin - token);
        if (tokens.end - token < kPairBits) bits &= ~(UINT64_MAX << (tokens.end - token));
        if (__builtin_popcountll(bits) > kFewBits || list->is_full())
          return larger(token, tokens.begin) - mask.first_token;
        list->add(token - mask.first_token, bits);
      }
    }
    return columns.end;
  }

  /// A bit for each of up to 64 pairs. Testing each in turn would be a branch that is a toss-up.
  template <uint32_t Bytes>
  static DECODEKIT_SIMD uint64_t nonzero_pairs(const uint32_t* words, uint32_t count) {
    using V = Simd<uint64_t, Bytes>;
    prefetch_lines(words, 2 * kPairBits * sizeof(uint32_t), kMaskAheadBytes);
    V flags = V::template table<LaneFlag<kPairBits, 0>>();
    V found{};
    uint64_t word = 0;
    for (; word + 2 * V::kLanes <= count; word += 2 * V::kLanes) {
      found = found | (flags & ~equal(V::load(words + word), V{}));
      flags = flags << V::kLanes;
    }
    uint64_t pairs = overall_or(found);
    for (; word < count; ++word) pairs |= uint64_t{load(words + word) != 0} << word / 2;
    return pairs;
  }
};

}  // namespace decodekit::detail::cpu
