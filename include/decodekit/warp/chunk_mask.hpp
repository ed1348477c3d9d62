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

/// The chunks at the start of a row's body that its mask covers in full. Their words need no
/// bounds checks.
struct WholeChunks {
  /// The body starts at bit `shift` of the first word.
  DECODEKIT_GLOBAL const uint32_t* words;
  uint32_t shift;
  uint32_t count;
};

template <class Bits, uint32_t Vectors>
DECODEKIT_FUNCTION WholeChunks whole_chunks(MaskRow mask, RowSplit split) {
  const uint32_t token = mask.first_token + split.head;
  const uint32_t vectors =
      smaller(split.vectors, distance_to(mask.tokens, token) / per_vector<Bits>());
  return {mask.words + (vectors != 0 ? token / kWordBits : 0), token % kWordBits,
          vectors / (Vectors * kWarpLanes)};
}

/// Any other kind of mask has none.
template <class Bits, uint32_t Vectors, class Mask>
DECODEKIT_FUNCTION WholeChunks whole_chunks(Mask /*mask*/, RowSplit /*split*/) {
  return {};
}

/// Each lane of a whole warp reads one word, so a chunk has at most 1,024 columns and one ballot
/// says something about all of them.
template <class Bits, uint32_t Vectors>
struct WordPerLane {
  static DECODEKIT_CONSTANT uint32_t kWords = Vectors * per_vector<Bits>();
  static DECODEKIT_CONSTANT uint32_t kChunkVectors = Vectors * kWarpLanes;
  static_assert(kWords <= kWarpLanes, "a chunk has more mask words than lanes");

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

  /// The lane's word in `Depth` of the warp's chunks, from number `chunk`. One that is not whole
  /// gives `idle`.
  template <uint32_t Depth>
  static DECODEKIT_LANE_FUNCTION Array<uint32_t, Depth> read_whole(WholeChunks whole, Team team,
                                                                   uint32_t chunk, uint32_t idle) {
    Array<uint32_t, Depth> low;
    Array<uint32_t, Depth> high;
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < Depth; ++i, chunk += team.chunk_step) {
      const bool loads = has_word(team) && chunk < whole.count;
      const uint32_t word = chunk * kWords + team.lane;
      low.at[i] = loads ? load(whole.words + word) : idle;
      high.at[i] = loads && whole.shift != 0 ? load(whole.words + word + 1) : idle;
    }
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < Depth; ++i)
      low.at[i] = funnel_shift(low.at[i], high.at[i], whole.shift);
    return low;
  }

  /// The warp's next chunk after those that read_whole() has read from `chunk`, or after `chunk`.
  template <uint32_t Depth>
  static DECODEKIT_LANE_FUNCTION uint32_t after_whole(WholeChunks whole, Team team,
                                                      uint32_t chunk) {
    chunk += team.chunk_step;
    DECODEKIT_UNROLL
    for (uint32_t i = 1; i < Depth; ++i) chunk += chunk < whole.count ? team.chunk_step : 0;
    return chunk;
  }

  /// The lane's word in any chunk, which starts at vector `first`.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION uint32_t read(MaskRow mask, Team team, RowSplit split,
                                               uint32_t first, uint32_t idle) {
    const uint32_t width = width_of(team, split, first);
    return column_bits(mask, column_of(team, split, first), width) | (idle & ~low_bits(width));
  }

  /// Under a token map the warp builds each word together, so that its reads of the map coalesce.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION uint32_t read(MappedMaskRow mask, Team team, RowSplit split,
                                               uint32_t first, uint32_t idle) {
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
    return choose_bits(low_bits(width_of(team, split, first)), mine, idle);
  }
};

/// Deals out the bits of WordPerLane, `Columns` to each lane in turn. Returns a lane's share in
/// `Count` such rounds, from number `first`.
template <uint32_t Columns, uint32_t Count, class Lanes>
DECODEKIT_LANE_FUNCTION Array<uint32_t, Count> spread_word(Team team, uint32_t word,
                                                           uint32_t first) {
  const uint32_t column = team.lane * Columns;
  Array<uint32_t, Count> allowed;
  DECODEKIT_UNROLL
  for (uint32_t i = 0; i < Count; ++i) {
    const uint32_t holder = (first + i) * Columns + column / kWordBits;
    allowed.at[i] = Lanes::shuffle(word, holder) >> (column % kWordBits) & low_bits(Columns);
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
