// How lanes share a row.
//
// A row is a few columns of head, a body of aligned 16-byte vectors, and a tail. The body is cut
// into chunks, in which each lane of a team holds a fixed number of vectors. The head and tail
// together count as one more chunk, which is walked an element at a time.
#pragma once

#include "decodekit/core/pack.hpp"

namespace decodekit {
namespace detail {

DECODEKIT_CONSTANT uint32_t kSectorBytes = 32;
DECODEKIT_CONSTANT uint32_t kLineBytes = 128;

/// A warp or a part of one, and the chunks of a row that fall to it.
struct Team {
  uint32_t lane;
  uint32_t lanes;
  uint32_t first_chunk;
  uint32_t chunk_step;
};

template <class Lanes>
DECODEKIT_LANE_FUNCTION uint32_t lane_of(Lanes lanes) {
  return lanes.rank % kWarpLanes;
}

template <class Lanes>
DECODEKIT_LANE_FUNCTION uint32_t warp_of(Lanes lanes) {
  return lanes.rank / kWarpLanes;
}

/// The same number. The shuffle shows the compiler that all lanes share it, so that what follows
/// from it is computed once per warp.
template <class Lanes>
DECODEKIT_LANE_FUNCTION uint32_t uniform_warp_of(Lanes lanes) {
  return Lanes::shuffle(warp_of(lanes), 0);
}

/// The calling warp, as one of the warps of a block that has a row to itself.
template <class TileShape, class Lanes>
DECODEKIT_LANE_FUNCTION Team block_team(Lanes lanes) {
  return {lane_of(lanes), kWarpLanes, uniform_warp_of(lanes), TileShape::kWarps};
}

struct RowSplit {
  uint32_t head;
  uint32_t vectors;
  /// The columns of the head and the tail together.
  uint32_t edges;
};

/// Leaves at least `margin` columns in the head and in the tail.
template <class Bits, class Count>
DECODEKIT_FUNCTION RowSplit split_row(Team team, DECODEKIT_GLOBAL const Bits* row, Count cols,
                                      uint32_t margin = 0) {
  // A whole warp starts on a sector, so that no two of its stores share one.
  const uint32_t alignment = team.lanes == kWarpLanes ? kSectorBytes : kVectorBytes;
  const auto start = static_cast<uint32_t>(address_of(row) + margin * sizeof(Bits));
  const uint32_t head = margin + ((0 - start) & (alignment - 1)) / uint32_t{sizeof(Bits)};
  const Count vectors = cols > head + margin ? (cols - head - margin) / per_vector<Bits>() : 0;
  return {head, static_cast<uint32_t>(vectors),
          static_cast<uint32_t>(cols - vectors * per_vector<Bits>())};
}

/// The first column of a vector of the body. Only a copy of wide elements needs a 64-bit `Column`.
template <class Bits, class Column = uint32_t>
DECODEKIT_FUNCTION Column vector_column(RowSplit split, uint32_t vector) {
  return split.head + Column{vector} * per_vector<Bits>();
}

template <class Bits, class Column = uint32_t>
DECODEKIT_FUNCTION Column edge_column(RowSplit split, uint32_t edge) {
  return edge < split.head ? edge : edge + Column{split.vectors} * per_vector<Bits>();
}

/// The edges that fall to a team whose next chunk would start at vector `next`, past the body.
template <uint32_t Vectors>
DECODEKIT_FUNCTION uint32_t edges_for(Team team, RowSplit split, uint32_t next) {
  return next - split.vectors < Vectors * team.lanes ? split.edges : 0;
}

}  // namespace detail
}  // namespace decodekit
