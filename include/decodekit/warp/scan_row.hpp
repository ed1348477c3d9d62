// Finds the best column of a row in two steps. The scan compares runs of adjoining vectors by their
// maximum; once the lanes' results are reduced, the one winning run is searched for its element.
#pragma once

#include "decodekit/core/jobs/argmax.hpp"
#include "decodekit/warp/argmax.hpp"
#include "decodekit/warp/chunk_mask.hpp"

namespace decodekit {
namespace detail {

template <class Encoding, class MaskType, class Transform>
struct ScannedRow {
  using Format = Encoding;
  using Bits = typename Format::Bits;
  using Mask = MaskType;

  DECODEKIT_GLOBAL const Bits* logits;
  uint32_t cols;
  RowSplit split;
  Mask mask;
  WholeChunks whole;
  RowTransform<Transform> transform;
};

template <class Format, class Mask, class Transform>
DECODEKIT_LANE_FUNCTION ScannedRow<Format, Mask, Transform> scanned_row(
    DECODEKIT_GLOBAL const typename Format::Bits* logits, uint32_t cols, RowSplit split, Mask mask,
    WholeChunks whole, RowTransform<Transform> transform) {
  return {logits, cols, split, mask, whole, transform};
}

template <class Row>
DECODEKIT_LANE_FUNCTION Candidate column_candidate(Row row, uint32_t bits, uint32_t column,
                                                   bool allowed) {
  if (!allowed) return no_candidate();
  return {column_key<typename Row::Format>(row.transform, bits, column), column};
}

/// A run's candidate is its highest allowed key and its first column.
template <class Lanes, class Format, uint32_t Count>
DECODEKIT_LANE_FUNCTION Candidate run_candidate(ScannedRow<Format, NoMask, NoTransform> /*row*/,
                                                Array<Vector, Count> run, uint32_t /*allowed*/,
                                                uint32_t column) {
  return {Lanes::max_key(Format{}, run), column};
}

/// Banned elements become the lowest value, which may tie for the maximum but cannot raise it.
template <class Lanes, class Format, class Mask, uint32_t Count>
DECODEKIT_LANE_FUNCTION Candidate run_candidate(ScannedRow<Format, Mask, NoTransform> /*row*/,
                                                Array<Vector, Count> run, uint32_t allowed,
                                                uint32_t column) {
  using Bits = typename Format::Bits;
  DECODEKIT_UNROLL
  for (uint32_t i = 0; i < Count; ++i) {
    const uint32_t flags = allowed >> i * per_vector<Bits>() & low_bits(per_vector<Bits>());
    run.at[i] = keep_elements<Bits>(run.at[i], flags, Format::kLowest);
  }
  return {allowed != 0 ? Lanes::max_key(Format{}, run) : 0, column};
}

/// A transform has to see every element, so its candidate is exact at once.
template <class Lanes, class Row, uint32_t Count>
DECODEKIT_LANE_FUNCTION Candidate run_candidate(Row row, Array<Vector, Count> run, uint32_t allowed,
                                                uint32_t column) {
  using Bits = typename Row::Bits;
  Candidate best = no_candidate();
  DECODEKIT_UNROLL
  for (uint32_t i = 0; i < Count * per_vector<Bits>(); ++i) {
    const uint32_t bits = element<Bits>(run.at[i / per_vector<Bits>()], i % per_vector<Bits>());
    const Candidate next = column_candidate(row, bits, column + i, (allowed >> i & 1) != 0);
    if (next.key > best.key) best = next;
  }
  return best;
}

/// `better`, for a lane that meets its columns in ascending order.
template <class Row>
DECODEKIT_LANE_FUNCTION Candidate earlier_on_tie(Row /*row*/, Candidate best, Candidate next) {
  constexpr bool kZeroIsAKey = Row::Format::order_key(Row::Format::kLowest) == 0;
  return next.key > best.key || (kZeroIsAKey && is_none(best)) ? next : best;
}

/// A lane's best so far, and the vector at which its team's next chunk starts. A way of reading
/// begins with scan_whole, and goes on with scan_chunk while that vector lies in the body.
struct BodyScan {
  Candidate best;
  uint32_t next;
};

/// The scan that reads every logit, without waiting for the mask.
template <uint32_t Vectors>
struct ReadAll {
  static DECODEKIT_CONSTANT uint32_t kVectors = Vectors;
  static DECODEKIT_CONSTANT uint32_t kRunVectors = 1;

  /// It has no quicker way for whole chunks.
  template <class Lanes, class Row>
  static DECODEKIT_LANE_FUNCTION BodyScan scan_whole(Team team, Row /*row*/) {
    return {no_candidate(), team.first_chunk * Vectors * team.lanes};
  }

  template <class Lanes, class Row>
  static DECODEKIT_LANE_FUNCTION BodyScan scan_chunk(Team team, Row row, BodyScan so_far) {
    using Bits = typename Row::Bits;
    Candidate best = so_far.best;
    const uint32_t first = so_far.next;
    Array<Vector, Vectors> vectors;
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < Vectors; ++i) {
      // Lanes past the body read its last vector again, and lose the tie to the lane that owns it.
      const uint32_t vector = smaller(first + i * team.lanes + team.lane, row.split.vectors - 1);
      vectors.at[i] = Lanes::template load_pack<kVectorWords>(
          row.logits + vector_column<Bits>(row.split, vector));
    }
    const auto allowed = bits_per_vector<Bits, Vectors>(row.mask, team, row.split, first, false);
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < Vectors; ++i) {
      const uint32_t column = vector_column<Bits>(row.split, first + i * team.lanes + team.lane);
      const Array<Vector, 1> run{{vectors.at[i]}};
      best = earlier_on_tie(row, best, run_candidate<Lanes>(row, run, allowed.at[i], column));
    }
    return {best, first + team.chunk_step * Vectors * team.lanes};
  }
};

/// Ends a lane's scan. Reduce the result over the team or more, then call `pinpoint`.
template <class Reading, class Lanes, class Row>
DECODEKIT_LANE_FUNCTION Candidate scan_edges(Lanes /*lanes*/, Team team, Row row, BodyScan body) {
  Candidate best = body.best;
  DECODEKIT_UNROLL_BY(1)
  for (uint32_t done = 0; done < edges_for<Reading::kVectors>(team, row.split, body.next);
       done += team.lanes) {
    const uint32_t column =
        edge_column<typename Row::Bits>(row.split, smaller(done + team.lane, row.split.edges - 1));
    const uint32_t bits = load(row.logits + column);
    best = better(best, column_candidate(row, bits, column, column_bits(row.mask, column, 1) != 0));
  }
  return best;
}

/// Moves a team's candidate on to the first allowed column that has its key.
template <class Reading, class Lanes, class Format, class Mask>
DECODEKIT_LANE_FUNCTION Candidate pinpoint(Lanes lanes, Team team,
                                           ScannedRow<Format, Mask, NoTransform> row,
                                           Candidate best) {
  constexpr uint32_t kPerRun = Reading::kRunVectors * per_vector<typename Format::Bits>();
  const uint32_t count = smaller(distance_to(row.cols, best.column), kPerRun);
  uint32_t found = kAllBits;
  for (uint32_t done = 0; done < kPerRun; done += team.lanes) {
    const uint32_t i = done + team.lane;
    const uint32_t bits = i < count ? load(row.logits + best.column + i) : 0;
    const bool allowed = column_bits(row.mask, best.column + i, i < count ? 1 : 0) != 0;
    found =
        smaller(found, allowed && Format::order_key(bits) == best.key ? best.column + i : kAllBits);
  }
  return {best.key, team_min(lanes, team.lanes, found)};
}

template <class Reading, class Lanes, class Row>
DECODEKIT_LANE_FUNCTION Candidate pinpoint(Lanes /*lanes*/, Team /*team*/, Row /*transformed*/,
                                           Candidate best) {
  return best;
}

}  // namespace detail
}  // namespace decodekit
