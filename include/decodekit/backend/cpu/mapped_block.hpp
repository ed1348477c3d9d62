// Reads a mask through a token map.
#pragma once

#include "decodekit/backend/cpu/mask_block.hpp"

namespace decodekit::detail::cpu {

/// The block of some columns of the whole vocabulary, all of whose tokens a mask covers.
struct MappedBlock {
  template <uint32_t Bytes, class Offset>
  static DECODEKIT_SIMD MaskBlock run(MaskRow mask, const Offset* offsets, Range columns,
                                      bool ascends) {
    constexpr uint32_t kLanes = Simd<uint32_t, Bytes>::kLanes;
    const bool has_windows = kPicksLanes<Bytes> && ascends && columns.size() == kBlockColumns &&
                             token_at(offsets, columns.end - 1) + 8 * Bytes <= mask.tokens;
    uint32_t words[kBlockWords];
    for (uint32_t i = 0; i * kWordBits < columns.size(); ++i) {
      const uint32_t first = columns.begin + i * kWordBits;
      if (has_windows && (read_windows<Bytes, kWordBits>(mask.words, offsets, first, words[i]) ||
                          read_windows<Bytes, kLanes>(mask.words, offsets, first, words[i]))) {
        continue;
      }
      uint32_t bits = 0;
      DECODEKIT_SIMD_UNROLL
      for (uint64_t end = columns.from(first, kWordBits).end; end > first; --end) {
        const auto token = static_cast<uint32_t>(token_at(offsets, end - 1));
        bits = 2 * bits + (load(mask.words + token / kWordBits) >> token % kWordBits & 1);
      }
      words[i] = bits;
    }
    return MaskBlock::of(columns.size(), [&](uint32_t i) { return words[i]; });
  }

  template <class Offset>
  static DECODEKIT_SIMD uint64_t token_at(const Offset* offsets, uint64_t column) {
    return column + static_cast<uint64_t>(load(offsets + column));
  }

  /// In an ascending map, each `Group` columns mostly find their bits in a window of one vector
  /// of mask words. Returns whether the 32 from `first` on all did.
  template <uint32_t Bytes, uint32_t Group, class Offset>
  static DECODEKIT_SIMD bool read_windows(const uint32_t* words, const Offset* offsets,
                                          uint64_t first, uint32_t& bits) {
    using V = Simd<uint32_t, Bytes>;
    using Offsets = Simd<Offset, V::kLanes * sizeof(Offset)>;
    V found{};
    DECODEKIT_SIMD_UNROLL
    for (uint32_t group = 0; group < kWordBits; group += Group) {
      const uint64_t word = token_at(offsets, first + group) / kWordBits;
      if (token_at(offsets, first + group + Group - 1) / kWordBits - word >= V::kLanes)
        return false;
      const V window = V::load(words + word);
      const V origin = V::all(first - word * kWordBits);
      DECODEKIT_SIMD_UNROLL
      for (uint32_t i = group; i < group + Group; i += V::kLanes) {
        const V numbers = V::template table<LaneNumber>() + V::all(i);
        const V places =
            Offsets::load(offsets + first + i).template to<uint32_t>() + numbers + origin;
        // Comparing the sign spares a second shift, for which a core has fewer ports.
        const V as_sign = pick_lanes(window, places >> 5) << (~places & V::all(kWordBits - 1));
        const auto allowed = less(as_sign.template as<int32_t>(), Simd<int32_t, Bytes>{});
        found = found | (allowed.template as<uint32_t>() & V::all(1) << numbers);
      }
    }
    const uint64_t halves = overall_or(found);
    bits = static_cast<uint32_t>(halves | halves >> kWordBits);
    return true;
  }
};

}  // namespace decodekit::detail::cpu
