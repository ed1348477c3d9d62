// Reads the mask of a chunk, and tells each lane which elements of its vectors are allowed.
// Vectors past the body get `outside` for every bit, so the mask also does the bounds check.
#pragma once

#include "decodekit/core/token_mask.hpp"
#include "decodekit/warp/team.hpp"

namespace decodekit {
namespace detail {

/// Each lane reads the bits of its own vectors. This suits any team and any mask.
template <class Bits, uint32_t Vectors, class Mask>
DECODEKIT_LANE_FUNCTION Array<uint32_t, Vectors> bits_per_vector(Mask mask, Team team,
                                                                 RowSplit split, uint32_t first,
                                                                 bool outside) {
  Array<uint32_t, Vectors> allowed;
  DECODEKIT_UNROLL
  for (uint32_t i = 0; i < Vectors; ++i) {
    const uint32_t vector = first + i * team.lanes + team.lane;
    const uint32_t count = vector < split.vectors ? per_vector<Bits>() : 0;
    allowed.at[i] = column_bits(mask, vector_column<Bits>(split, vector), count) |
                    (outside && count == 0 ? low_bits(per_vector<Bits>()) : 0);
  }
  return allowed;
}

/// Each lane of a whole warp reads one word, so a chunk has at most 1,024 columns and one ballot
/// says something about all of them. It reads for `Depth` of the warp's chunks at once.
template <class Bits, uint32_t Vectors, uint32_t Depth>
struct WordPerLane {
  static DECODEKIT_CONSTANT uint32_t kWords = Vectors * per_vector<Bits>();
  static DECODEKIT_CONSTANT uint32_t kChunkVectors = Vectors * kWarpLanes;
  static_assert(kWords <= kWarpLanes, "a chunk has more mask words than lanes");
  using Words = Array<uint32_t, Depth>;

  static DECODEKIT_LANE_FUNCTION bool has_word(Team team) {
    return kWords == kWarpLanes || team.lane < kWords;
  }

  /// The vectors from one of the warp's chunks to its next.
  static DECODEKIT_LANE_FUNCTION uint32_t step(Team team) {
    return team.chunk_step * kChunkVectors;
  }

  /// The first column of the lane's word in the chunk that starts at vector `first`.
  static DECODEKIT_LANE_FUNCTION uint32_t column_of(Team team, RowSplit split, uint32_t first) {
    return vector_column<Bits>(split, first) + team.lane * kWordBits;
  }

  /// How many columns of the body the lane's word holds.
  static DECODEKIT_LANE_FUNCTION uint32_t width_of(Team team, RowSplit split, uint32_t first) {
    const uint32_t end = has_word(team) ? vector_column<Bits>(split, split.vectors) : 0;
    return smaller(distance_to(end, column_of(team, split, first)), kWordBits);
  }

  /// The lane's word in each chunk, starting with the one at vector `first`.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION Words read(MaskRow mask, Team team, RowSplit split, uint32_t first,
                                            bool outside) {
    const uint32_t covered = distance_to(mask.tokens, mask.first_token + split.head);
    // The chunks that start below this vector lie wholly inside the body and the mask.
    const uint32_t whole_end =
        distance_to(smaller(split.vectors, covered / per_vector<Bits>()) + 1, kChunkVectors);
    const uint32_t token = mask.first_token + column_of(team, split, first);
    const uint32_t shift = (mask.first_token + split.head) % kWordBits;
    const uint32_t idle = outside ? kAllBits : 0;
    const uint32_t word = token / kWordBits;
    const uint32_t spacing = team.chunk_step * kWords;
    Array<bool, Depth> loads;
    Words words;
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < Depth; ++i) {
      loads.at[i] = has_word(team) && first + i * step(team) < whole_end;
      words.at[i] = loads.at[i] ? load(mask.words + (word + i * spacing)) : idle;
    }
    if (shift != 0) {
      DECODEKIT_UNROLL
      for (uint32_t i = 0; i < Depth; ++i)
        words.at[i] = funnel_shift(
            words.at[i], loads.at[i] ? load(mask.words + (word + i * spacing) + 1) : idle, shift);
    }
    if (first + (Depth - 1) * step(team) < whole_end) return words;

    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < Depth; ++i, first += step(team)) {
      if (first < whole_end || first >= split.vectors) continue;
      const uint32_t width = width_of(team, split, first);
      words.at[i] =
          column_bits(mask, column_of(team, split, first), width) | (idle & ~low_bits(width));
    }
    return words;
  }

  /// Under a token map the warp builds each word together, so that its reads of the map coalesce.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION Words read(MappedMaskRow mask, Team team, RowSplit split,
                                            uint32_t first, bool outside) {
    static_assert(Depth == 1, "a token map leaves no registers to look ahead");
    const uint32_t column = mask.mask.first_token + vector_column<Bits>(split, first) + team.lane;
    const uint32_t last = mask.mask.first_token + vector_column<Bits>(split, split.vectors) - 1;
    Array<uint32_t, kWords> bits = tokens_of<kWords>(mask.map, column, kWordBits, last);
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < kWords; ++i) bits.at[i] = token_bit(mask, bits.at[i]);
    uint32_t mine = 0;
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < kWords; ++i) {
      const uint32_t built = Lanes::ballot(bits.at[i] != 0);
      mine = team.lane == i ? built : mine;
    }
    return {{choose_bits(low_bits(width_of(team, split, first)), mine, outside ? kAllBits : 0)}};
  }

  /// The warp's first chunk past the body, after steps of `Depth` chunks have brought it to `next`.
  static DECODEKIT_LANE_FUNCTION uint32_t first_past_body(Team team, RowSplit split,
                                                          uint32_t next) {
    DECODEKIT_UNROLL
    for (uint32_t i = 1; i < Depth; ++i)
      next -= next - split.vectors >= step(team) ? step(team) : 0;
    return next;
  }
};

/// Whether any lane has a word other than `idle`.
template <class Lanes, uint32_t Depth>
DECODEKIT_LANE_FUNCTION bool any_word_but(uint32_t idle, Array<uint32_t, Depth> words) {
  uint32_t differences = 0;
  DECODEKIT_UNROLL
  for (uint32_t i = 0; i < Depth; ++i) differences |= words.at[i] ^ idle;
  return Lanes::ballot(differences != 0) != 0;
}

/// Moves the first word to the back. A loop that does so needs no index at run time, which
/// would move the array to memory.
template <uint32_t Depth>
DECODEKIT_FUNCTION Array<uint32_t, Depth> rotated(Array<uint32_t, Depth> words) {
  Array<uint32_t, Depth> result;
  DECODEKIT_UNROLL
  for (uint32_t i = 0; i < Depth; ++i) result.at[i] = words.at[(i + 1) % Depth];
  return result;
}

/// Hands the words of WordPerLane to the lanes that hold their vectors, from vector `first` up.
template <class Bits, uint32_t Vectors, class Lanes>
DECODEKIT_LANE_FUNCTION Array<uint32_t, Vectors> spread_word(Team team, uint32_t word,
                                                             uint32_t first) {
  const uint32_t column = team.lane * per_vector<Bits>();
  Array<uint32_t, Vectors> allowed;
  DECODEKIT_UNROLL
  for (uint32_t i = 0; i < Vectors; ++i) {
    const uint32_t holder = (first + i) * per_vector<Bits>() + column / kWordBits;
    allowed.at[i] =
        Lanes::shuffle(word, holder) >> (column % kWordBits) & low_bits(per_vector<Bits>());
  }
  return allowed;
}

/// A thread's vectors under a mask, for which WordPerLane sets a limit.
template <class TileShape, class Bits>
DECODEKIT_FUNCTION constexpr uint32_t masked_vectors() {
  return smaller(vectors_per_thread<TileShape, Bits>(), kWordBits / per_vector<Bits>());
}

/// How many chunks ahead a thread reads the mask: its items past the first word go to that.
template <class TileShape>
DECODEKIT_FUNCTION constexpr uint32_t mask_depth() {
  return ceil_div(TileShape::kItems, kWordBits);
}

/// How many of a chunk's `vectors` a lane moves at once.
DECODEKIT_FUNCTION constexpr uint32_t vectors_in_flight(uint32_t vectors) {
  return vectors > 4 && vectors % 2 == 0 ? vectors / 2 : vectors;
}

}  // namespace detail
}  // namespace decodekit
