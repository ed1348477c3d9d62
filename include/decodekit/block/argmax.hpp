#pragma once

#include "decodekit/core/tile.hpp"
#include "decodekit/warp/argmax.hpp"
#include "decodekit/warp/scan_allowed.hpp"

namespace decodekit {
namespace detail {

/// Leaves each warp's best candidate in shared memory, for any warp to read.
template <class Lanes>
DECODEKIT_LANE_FUNCTION void post_warp_best(Lanes lanes, Candidate mine,
                                            DECODEKIT_SHARED Candidate* of_warp) {
  const Candidate best = warp_best(lanes, mine);
  if (lane_of(lanes) == 0) of_warp[warp_of(lanes)] = best;
  Lanes::barrier();
}

/// The best of up to 32 candidates in memory, in every lane of the calling warp.
template <class Lanes, class Pointer>
DECODEKIT_LANE_FUNCTION Candidate best_of(Lanes lanes, Pointer candidates, uint32_t count) {
  Candidate mine = no_candidate();
  if (lane_of(lanes) < count) mine = candidates[lane_of(lanes)];
  return warp_best(lanes, mine);
}

template <class TileShape, class Reading, class Lanes, class T, class Mask>
DECODEKIT_LANE_FUNCTION KeyValuePair<int32_t, T> block_select(Lanes lanes,
                                                              DECODEKIT_GLOBAL const T* row,
                                                              uint32_t cols, Mask mask,
                                                              DECODEKIT_SHARED Candidate* of_warp) {
  using Bits = BitsOf<T>;
  const Team team = block_team<TileShape>(lanes);
  const auto logits = reinterpret_cast<DECODEKIT_GLOBAL const Bits*>(row);
  const RowSplit split = split_row(team, logits, cols);
  const WholeChunks whole = whole_chunks<Bits, Reading::kVectors>(mask, split);
  const auto scanned =
      scanned_row<FormatOf<T>>(logits, cols, split, mask, whole, RowTransform<NoTransform>{});
  BodyScan body = Reading::template scan_whole<Lanes>(team, scanned);
  while (body.next < split.vectors) body = Reading::template scan_chunk<Lanes>(team, scanned, body);
  post_warp_best(lanes, scan_edges<Reading>(lanes, team, scanned, body), of_warp);
  const Candidate best =
      pinpoint<Reading>(lanes, team, scanned, best_of(lanes, of_warp, TileShape::kWarps));
  if (is_none(best)) return {-1, lowest<T>()};
  return {static_cast<int32_t>(best.column), load(row + best.column)};
}

}  // namespace detail

// Every thread of a block of the tile's size makes the same call, and all get the result. Put a
// barrier between two calls that use the same storage.
namespace block {

/// Shared memory for one argmax.
struct ArgmaxStorage {
  detail::Candidate candidates[kWarpLanes];
  detail::PairWords pairs[kWarpLanes];
};

/// The best of one pair per thread. A pair is anything with an integer `key` and a `value`, such
/// as cub::KeyValuePair.
template <class TileShape, class Lanes, class Pair>
DECODEKIT_LANE_FUNCTION Pair argmax(Lanes lanes, Pair pair,
                                    DECODEKIT_SHARED ArgmaxStorage& storage) {
  const uint32_t lane = detail::lane_of(lanes);
  const Pair best = warp::argmax(lanes, pair);
  if (lane == 0) storage.pairs[detail::warp_of(lanes)] = detail::to_words(best);
  Lanes::barrier();
  return detail::best_pair(lanes, storage.pairs[lane % TileShape::kWarps], pair);
}

/// The argmax of a row of any width and alignment. An empty row gives the key -1.
template <class TileShape, class Lanes, class T>
DECODEKIT_LANE_FUNCTION KeyValuePair<int32_t, T> argmax(Lanes lanes, DECODEKIT_GLOBAL const T* row,
                                                        uint32_t cols,
                                                        DECODEKIT_SHARED ArgmaxStorage& storage) {
  using Reading = detail::ReadAll<detail::vectors_per_thread<TileShape, T>()>;
  return detail::block_select<TileShape, Reading>(lanes, row, cols, detail::NoMask{},
                                                  storage.candidates);
}

/// The same over the columns that a mask allows. With none allowed, the key is -1.
template <class TileShape, class Lanes, class T>
DECODEKIT_LANE_FUNCTION KeyValuePair<int32_t, T> argmax(Lanes lanes, DECODEKIT_GLOBAL const T* row,
                                                        uint32_t cols, MaskRow mask,
                                                        DECODEKIT_SHARED ArgmaxStorage& storage) {
  using Reading =
      detail::ReadAllowed<detail::masked_vectors<TileShape, T>(), detail::mask_depth<TileShape>()>;
  return detail::block_select<TileShape, Reading>(lanes, row, cols, mask, storage.candidates);
}

}  // namespace block
}  // namespace decodekit
