// The scan that reads only what a mask allows: nothing of an empty chunk, single elements of a
// sparse one, and runs of a dense one.
#pragma once

#include "decodekit/warp/scan_row.hpp"

namespace decodekit {
namespace detail {

/// It takes `Depth` chunks in a round, so that empty and sparse ones share their trips to memory.
template <uint32_t Vectors, uint32_t Depth>
struct ReadAllowed {
  static DECODEKIT_CONSTANT uint32_t kVectors = Vectors;
  /// Two adjoining vectors share a key and a comparison. Longer runs would save more instructions,
  /// but spread each load over more lines than the cache looks up at once.
  static DECODEKIT_CONSTANT uint32_t kRunVectors = 2 - vectors_in_flight(Vectors) % 2;
  static DECODEKIT_CONSTANT uint32_t kRunsInFlight = vectors_in_flight(Vectors) / kRunVectors;

  /// Whether any lane's words allow a token.
  template <class Lanes, uint32_t Count>
  static DECODEKIT_LANE_FUNCTION bool allow_any(Array<uint32_t, Count> words) {
    uint32_t allowed = 0;
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < Count; ++i) allowed |= words.at[i];
    return Lanes::ballot(allowed != 0) != 0;
  }

  /// Reads the runs with an allowed token in the chunk that starts at vector `first`.
  template <bool IsWhole, class Lanes, class Row>
  static DECODEKIT_LANE_FUNCTION Candidate by_runs(Team team, Row row, uint32_t first,
                                                   uint32_t word, Candidate best) {
    using Bits = typename Row::Bits;
    constexpr uint32_t kColumns = kRunVectors * per_vector<Bits>();
    constexpr uint32_t kSpacing = kWarpLanes * kColumns;
    DECODEKIT_UNROLL_BY(1)
    for (uint32_t done = 0; done < Vectors / kRunVectors; done += kRunsInFlight) {
      const uint32_t column =
          vector_column<Bits>(row.split, first) + done * kSpacing + team.lane * kColumns;
      DECODEKIT_GLOBAL const Bits* mine = row.logits + column;
      const auto allowed = spread_word<kColumns, kRunsInFlight, Lanes>(team, word, done);
      Array<Array<Vector, kRunVectors>, kRunsInFlight> runs{};
      DECODEKIT_UNROLL
      for (uint32_t i = 0; i < kRunsInFlight * kRunVectors; ++i) {
        const uint32_t run = i / kRunVectors;
        const uint32_t offset = i % kRunVectors * per_vector<Bits>();
        // A run may cross the end of the body, past which nothing is allowed.
        if (allowed.at[run] >> (IsWhole ? 0 : offset) == 0) continue;
        runs.at[run].at[i % kRunVectors] =
            Lanes::template load_pack<kVectorWords>(mine + run * kSpacing + offset);
      }
      DECODEKIT_UNROLL
      for (uint32_t i = 0; i < kRunsInFlight; ++i) {
        // Without a branch here, a compiler short of registers issues the loads one at a time.
        if (allowed.at[i] == 0) continue;
        best = earlier_on_tie(
            row, best, run_candidate<Lanes>(row, runs.at[i], allowed.at[i], column + i * kSpacing));
      }
    }
    return best;
  }

  /// Each lane reads the one token, if any, of each of its words, which start `spacing` columns
  /// apart.
  template <class Lanes, class Row, uint32_t Count>
  static DECODEKIT_LANE_FUNCTION Candidate by_elements(Row row, uint32_t word_column,
                                                       uint32_t spacing,
                                                       Array<uint32_t, Count> words,
                                                       Candidate best) {
    Array<uint32_t, Count> columns;
    Array<uint32_t, Count> bits{};
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < Count; ++i) {
      columns.at[i] = word_column + i * spacing + Lanes::popcount(words.at[i] - 1);
      if (words.at[i] != 0) bits.at[i] = load(row.logits + columns.at[i]);
    }
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < Count; ++i)
      best = better(best, column_candidate(row, bits.at[i], columns.at[i], words.at[i] != 0));
    return best;
  }

  /// The words are those of the warp's chunks from vector `first` on. A chunk is sparse if none of
  /// its words allows two tokens.
  template <class Lanes, class Row, uint32_t Count>
  static DECODEKIT_LANE_FUNCTION Candidate scan_round(Team team, Row row, uint32_t first,
                                                      Array<uint32_t, Count> words,
                                                      Candidate best) {
    using Bits = typename Row::Bits;
    using Reader = WordPerLane<Bits, Vectors>;
    if (Count > 1 && !allow_any<Lanes>(words)) return best;
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < Count; ++i) {
      const uint32_t word = words.at[i];
      if (Lanes::ballot((word & (word - 1)) != 0) == 0) continue;
      best = by_runs<true, Lanes>(team, row, first + i * Reader::step(team), word, best);
      words.at[i] = 0;
    }
    if (!allow_any<Lanes>(words)) return best;
    return by_elements<Lanes>(row, Reader::column_of(team, row.split, first),
                              Reader::step(team) * per_vector<Bits>(), words, best);
  }

  template <class Lanes, class Row>
  static DECODEKIT_LANE_FUNCTION BodyScan scan_whole(Team team, Row row) {
    using Reader = WordPerLane<typename Row::Bits, Vectors>;
    Candidate best = no_candidate();
    uint32_t chunk = team.first_chunk;
    // A round of one chunk has a register to spare, for the word of the next.
    Array<uint32_t, Depth> ahead{};
    if (Depth == 1) ahead = Reader::template read_whole<Depth>(row.whole, team, chunk, 0);
    DECODEKIT_UNROLL_BY(1)
    while (chunk < row.whole.count) {
      const uint32_t next = Reader::template after_whole<Depth>(row.whole, team, chunk);
      const auto fetched =
          Reader::template read_whole<Depth>(row.whole, team, Depth == 1 ? next : chunk, 0);
      best = scan_round<Lanes>(team, row, chunk * Reader::kChunkVectors,
                               Depth == 1 ? ahead : fetched, best);
      ahead = fetched;
      chunk = next;
    }
    return {best, chunk * Reader::kChunkVectors};
  }

  template <class Lanes, class Row>
  static DECODEKIT_LANE_FUNCTION BodyScan scan_chunk(Team team, Row row, BodyScan so_far) {
    using Reader = WordPerLane<typename Row::Bits, Vectors>;
    const uint32_t word = Reader::template read<Lanes>(row.mask, team, row.split, so_far.next, 0);
    return {by_runs<false, Lanes>(team, row, so_far.next, word, so_far.best),
            so_far.next + Reader::step(team)};
  }
};

}  // namespace detail
}  // namespace decodekit
