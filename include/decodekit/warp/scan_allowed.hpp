// The scan that reads only what a mask allows: nothing of an empty chunk, single elements of a
// sparse one, and vectors of a dense one.
#pragma once

#include "decodekit/warp/scan_row.hpp"

namespace decodekit {
namespace detail {

/// It takes `Depth` chunks in a round, so that empty and sparse ones share their trips to memory.
template <uint32_t Vectors, uint32_t Depth>
struct ReadAllowed {
  static DECODEKIT_CONSTANT uint32_t kVectors = Vectors;
  static DECODEKIT_CONSTANT uint32_t kInFlight = vectors_in_flight(Vectors);
  /// A chunk is sparse if no word allows more tokens than this.
  static DECODEKIT_CONSTANT uint32_t kFewTokens = 3;
  using Words = Array<uint32_t, Depth>;

  /// Each lane walks the bits of its own words, which start `spacing` columns apart.
  template <class Lanes, class Row>
  static DECODEKIT_LANE_FUNCTION Candidate by_elements(Row row, uint32_t word_column,
                                                       uint32_t spacing, Words words,
                                                       Candidate best) {
    DECODEKIT_UNROLL_BY(1)
    while (any_word_but<Lanes>(0, words)) {
      Words columns;
      Words bits{};
      DECODEKIT_UNROLL
      for (uint32_t i = 0; i < Depth; ++i) {
        const uint32_t word = words.at[i];
        columns.at[i] = word_column + i * spacing + Lanes::popcount(~word & (word - 1));
        if (word != 0) bits.at[i] = load(row.logits + columns.at[i]);
      }
      DECODEKIT_UNROLL
      for (uint32_t i = 0; i < Depth; ++i) {
        const Candidate next = column_candidate(row, bits.at[i], columns.at[i], words.at[i] != 0);
        best = better(best, next);
        words.at[i] &= words.at[i] - 1;
      }
    }
    return best;
  }

  /// Reads kInFlight of each lane's vectors, from vector `first` up.
  template <class Lanes, class Row>
  static DECODEKIT_LANE_FUNCTION Candidate by_vectors(Team team, Row row, uint32_t column,
                                                      uint32_t word, uint32_t first,
                                                      Candidate best) {
    using Bits = typename Row::Bits;
    constexpr uint32_t kSpacing = kWarpLanes * per_vector<Bits>();
    column += first * kSpacing;
    DECODEKIT_GLOBAL const Bits* mine = row.logits + column;
    const auto allowed = spread_word<Bits, kInFlight, Lanes>(team, word, first);
    Array<Vector, kInFlight> vectors{};
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < kInFlight; ++i) {
      if (allowed.at[i] != 0)
        vectors.at[i] = Lanes::template load_pack<kVectorWords>(mine + i * kSpacing);
    }
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < kInFlight; ++i) {
      // Without a branch here, a compiler short of registers issues the loads one at a time.
      if (allowed.at[i] == 0) continue;
      best = earlier_on_tie(
          row, best,
          vector_candidate<Lanes>(row, vectors.at[i], allowed.at[i], column + i * kSpacing));
    }
    return best;
  }

  template <class Lanes, class Row>
  static DECODEKIT_LANE_FUNCTION BodyScan scan_body(Team team, Row row) {
    using Bits = typename Row::Bits;
    using Reader = WordPerLane<Bits, Vectors, Depth>;
    const uint32_t spacing = Reader::step(team) * per_vector<Bits>();
    Candidate best = no_candidate();
    uint32_t first = team.first_chunk * Reader::kChunkVectors;
    // With a register to spare, the next word is read while this one is worked on.
    constexpr uint32_t kAhead = Depth == 1 && kInFlight == Vectors ? 1 : 0;
    Words fetched{};
    if (kAhead != 0 && first < row.split.vectors)
      fetched = Reader::template read<Lanes>(row.mask, team, row.split, first, false);
    DECODEKIT_UNROLL_BY(1)
    for (; first < row.split.vectors; first += Depth * Reader::step(team)) {
      Words words = fetched;
      const uint32_t next = first + kAhead * Reader::step(team);
      if (next < row.split.vectors)
        fetched = Reader::template read<Lanes>(row.mask, team, row.split, next, false);
      if (kAhead == 0) words = fetched;
      if (Depth > 1 && !any_word_but<Lanes>(0, words)) continue;
      DECODEKIT_UNROLL_BY(1)
      for (uint32_t chunk = 0; chunk < Depth; ++chunk, words = rotated(words)) {
        if (Lanes::ballot(Lanes::popcount(words.at[0]) > kFewTokens) == 0) continue;
        const uint32_t column = vector_column<Bits>(row.split, first + team.lane) + chunk * spacing;
        DECODEKIT_UNROLL_BY(1)
        for (uint32_t i = 0; i < Vectors; i += kInFlight)
          best = by_vectors<Lanes>(team, row, column, words.at[0], i, best);
        words.at[0] = 0;
      }
      best =
          by_elements<Lanes>(row, Reader::column_of(team, row.split, first), spacing, words, best);
    }
    return {best, Reader::first_past_body(team, row.split, first)};
  }
};

}  // namespace detail
}  // namespace decodekit
