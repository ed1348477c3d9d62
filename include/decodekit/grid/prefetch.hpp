// A kernel may start while its predecessor still runs, and then has to wait before it reads. It can
// prefetch meanwhile: that fills only the coherent cache, so it cannot bring in a stale value.
// Prefetches are not coalesced, so no two lanes ask for one line.
#pragma once

#include "decodekit/core/token_mask.hpp"
#include "decodekit/warp/team.hpp"

namespace decodekit {
namespace detail {

template <uint32_t Vectors, class Lanes, class Bits>
DECODEKIT_LANE_FUNCTION void prefetch_first_chunk(Lanes /*lanes*/, Team team,
                                                  DECODEKIT_GLOBAL const Bits* row, uint32_t cols,
                                                  RowSplit split) {
  constexpr uint32_t kLineVectors = kLineBytes / kVectorBytes;
  const uint32_t offset = team.lane * kLineVectors;
  const uint32_t vector = team.first_chunk * Vectors * team.lanes + offset;
  const uint32_t column = vector_column<Bits>(split, vector);
  if (offset < Vectors * team.lanes && column < cols) Lanes::prefetch(row + column);
}

/// The teams of a row take turns at its mask, with a line for each lane.
template <class Lanes>
DECODEKIT_LANE_FUNCTION void prefetch_mask(Lanes /*lanes*/, Team team, MaskRow mask,
                                           uint32_t cols) {
  constexpr uint32_t kLineColumns = 8 * kLineBytes;
  // The teams of a very long row stop early, or they would push their own lines out of the cache.
  constexpr uint32_t kMaxTurns = 8;
  const uint32_t step = team.lanes * team.chunk_step;
  const uint32_t covered = smaller(cols, distance_to(mask.tokens, mask.first_token));
  const uint32_t end = smaller(ceil_div(covered, kLineColumns), kMaxTurns * step);
  DECODEKIT_UNROLL_BY(1)
  for (uint32_t line = team.first_chunk + team.lane * team.chunk_step; line < end; line += step)
    Lanes::prefetch(mask.words + (mask.first_token + line * kLineColumns) / kWordBits);
}

/// Under a token map, any of its tokens may be needed.
template <class Lanes>
DECODEKIT_LANE_FUNCTION void prefetch_mask(Lanes lanes, Team team, MappedMaskRow row,
                                           uint32_t /*cols*/) {
  prefetch_mask(lanes, team, MaskRow{row.mask.words, row.mask.tokens}, kAllBits);
}

// These take a condition, since a branch around them would delay the loads that follow.

template <class Lanes>
DECODEKIT_LANE_FUNCTION void prefetch_element(Lanes /*lanes*/, bool asks, IntArray array,
                                              uint64_t i) {
  if (asks && array.narrow != nullptr) Lanes::prefetch(array.narrow + i);
  if (asks && array.wide != nullptr) Lanes::prefetch(array.wide + i);
}

template <class Lanes, class Element>
DECODEKIT_LANE_FUNCTION void prefetch_lookup(Lanes lanes, bool asks, RowSource<Element> source,
                                             uint32_t position) {
  const RowLookup map = source.map;
  prefetch_element(lanes, asks, map.index, position);
  if (asks && map.byte_flags != nullptr) Lanes::prefetch(map.byte_flags + position);
  if (asks && map.word_flags != nullptr) Lanes::prefetch(map.word_flags + position);
  if (asks && source.table != nullptr && position < source.rows)
    Lanes::prefetch(source.table + position);
}

}  // namespace detail
}  // namespace decodekit
