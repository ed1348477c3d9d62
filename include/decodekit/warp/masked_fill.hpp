#pragma once

#include "decodekit/warp/chunk_mask.hpp"

namespace decodekit {
namespace detail {

template <class Lanes, class Bits, uint32_t Vectors>
DECODEKIT_LANE_FUNCTION void fill_vectors(DECODEKIT_GLOBAL Bits* first, uint32_t spacing,
                                          Array<uint32_t, Vectors> allowed, Bits fill) {
  constexpr uint32_t kWholeVector = low_bits(per_vector<Bits>());
  Array<Vector, Vectors> kept{};
  DECODEKIT_UNROLL
  for (uint32_t i = 0; i < Vectors; ++i) {
    // Only a vector that is partly banned has to be read.
    if (allowed.at[i] - 1 >= kWholeVector - 1) continue;
    kept.at[i] = Lanes::template load_pack<kVectorWords>(first + i * spacing);
  }
  DECODEKIT_UNROLL
  for (uint32_t i = 0; i < Vectors; ++i) {
    const Vector filled = keep_elements<Bits>(kept.at[i], allowed.at[i], fill);
    if (allowed.at[i] != kWholeVector) Lanes::store_vector(first + i * spacing, filled);
  }
}

/// A way to fill that suits any team. Like FillByWords, it returns the vector at which the team's
/// next chunk would start.
template <uint32_t Vectors>
struct FillByVectors {
  static DECODEKIT_CONSTANT uint32_t kVectors = Vectors;

  template <class Lanes, class Bits, class Mask>
  static DECODEKIT_LANE_FUNCTION uint32_t fill_body(Team team, DECODEKIT_GLOBAL Bits* row,
                                                    RowSplit split, Mask mask, Bits fill) {
    uint32_t first = team.first_chunk * Vectors * team.lanes;
    DECODEKIT_UNROLL_BY(1)
    for (; first < split.vectors; first += team.chunk_step * Vectors * team.lanes) {
      fill_vectors<Lanes>(row + vector_column<Bits>(split, first + team.lane),
                          team.lanes * per_vector<Bits>(),
                          bits_per_vector<Bits, Vectors>(mask, team, split, first, true), fill);
    }
    return first;
  }
};

/// The way for a whole warp, which skips the chunks that ban nothing.
template <uint32_t Vectors, uint32_t Depth>
struct FillByWords {
  static DECODEKIT_CONSTANT uint32_t kVectors = Vectors;
  static DECODEKIT_CONSTANT uint32_t kInFlight = vectors_in_flight(Vectors);

  template <class Lanes, class Bits>
  static DECODEKIT_LANE_FUNCTION void fill_chunk(Team team, DECODEKIT_GLOBAL Bits* row,
                                                 RowSplit split, uint32_t first, uint32_t word,
                                                 Bits fill) {
    if (Lanes::ballot(word != kAllBits) == 0) return;
    DECODEKIT_UNROLL_BY(1)
    for (uint32_t i = 0; i < Vectors; i += kInFlight) {
      fill_vectors<Lanes>(row + vector_column<Bits>(split, first + i * kWarpLanes + team.lane),
                          kWarpLanes * per_vector<Bits>(),
                          spread_word<per_vector<Bits>(), kInFlight, Lanes>(team, word, i), fill);
    }
  }

  template <class Lanes, class Bits, class Mask>
  static DECODEKIT_LANE_FUNCTION uint32_t fill_body(Team team, DECODEKIT_GLOBAL Bits* row,
                                                    RowSplit split, Mask mask, Bits fill) {
    using Reader = WordPerLane<Bits, Vectors>;
    const WholeChunks whole = whole_chunks<Bits, Vectors>(mask, split);
    uint32_t chunk = team.first_chunk;
    DECODEKIT_UNROLL_BY(1)
    while (chunk * Reader::kChunkVectors < split.vectors) {
      const uint32_t first = chunk * Reader::kChunkVectors;
      auto words = Reader::template read_whole<Depth>(whole, team, chunk, kAllBits);
      if (chunk >= whole.count)
        words.at[0] = Reader::template read<Lanes>(mask, team, split, first, kAllBits);
      DECODEKIT_UNROLL
      for (uint32_t i = 0; i < Depth; ++i)
        fill_chunk<Lanes>(team, row, split, first + i * Reader::step(team), words.at[i], fill);
      chunk = Reader::template after_whole<Depth>(whole, team, chunk);
    }
    return chunk * Reader::kChunkVectors;
  }
};

/// Fills the banned columns in a team's chunks of a row.
template <class Filling, class Lanes, class Bits, class Mask>
DECODEKIT_LANE_FUNCTION void fill_chunks(Lanes /*lanes*/, Team team, DECODEKIT_GLOBAL Bits* row,
                                         uint32_t cols, Mask mask, Bits fill) {
  const RowSplit split = split_row(team, row, cols);
  const uint32_t next = Filling::template fill_body<Lanes>(team, row, split, mask, fill);
  DECODEKIT_UNROLL_BY(1)
  for (uint32_t i = team.lane; i < edges_for<Filling::kVectors>(team, split, next);
       i += team.lanes) {
    const uint32_t column = edge_column<Bits>(split, i);
    if (column_bits(mask, column, 1) == 0) store(row + column, fill);
  }
}

}  // namespace detail
}  // namespace decodekit
