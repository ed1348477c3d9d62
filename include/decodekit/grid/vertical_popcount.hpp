// The popcount with the least latency; grid/stream_popcount.hpp takes most large matrices.
//
// The rows are cut into pieces that never cross a tile. A warp counts a few of them, and the block
// turns the counts around in shared memory so that its stores coalesce.
#pragma once

#include "decodekit/grid/inbox.hpp"
#include "decodekit/grid/popcount_sums.hpp"
#include "decodekit/warp/vertical_popcount.hpp"

namespace decodekit {
namespace detail {

/// With kSummed a tile has several pieces. Otherwise it is one.
enum class PartialStores : uint8_t { kNone, kByColumn, kByTile, kSummed };

struct PopcountPlan {
  /// The blocks of a group.
  uint32_t parts;
  uint32_t piece_rows;
  /// A band is a tile for kSummed, and otherwise a warp's pieces. It takes 2^band_shift warps.
  uint32_t band_rows;
  uint32_t band_shift;
  PartialStores partials;
  /// Whether the blocks add to the totals. If not, the blocks of a group form a cluster.
  bool adds_totals;
};

struct PopcountParams {
  PopcountPlan plan;
  PopcountJob job;
};

/// A group of blocks counts one word of every row.
template <class TileShape>
struct PopcountKernel {
  static DECODEKIT_CONSTANT uint32_t kThreads = TileShape::kThreads;
  /// A power of two, and few enough to keep the counts of a block within 16 KB.
  static DECODEKIT_CONSTANT uint32_t kWarpPieces =
      floor_power_of_two(smaller(smaller(TileShape::kItems, 8192 / kThreads), kWarpLanes));
  static DECODEKIT_CONSTANT uint32_t kBlockPieces = kWarpPieces * TileShape::kWarps;
  using Params = PopcountParams;
  using Counts = Array<uint32_t, kWarpPieces>;

  struct Shared {
    Inbox<uint32_t, kWordBits> of_part;
    uint32_t of_warp[TileShape::kWarps * kWordBits];
    /// Padded to an odd number of words per piece, to read a column without bank conflicts.
    uint16_t of_piece[kBlockPieces][kWordBits + 2];
  };

  struct RowRange {
    uint32_t first;
    uint32_t end;
  };

  static DECODEKIT_LANE_FUNCTION RowRange rows_of(PopcountPlan plan, uint32_t part, uint32_t warp) {
    const uint32_t bands = TileShape::kWarps >> plan.band_shift;
    const uint32_t band = warp >> plan.band_shift;
    const uint32_t first = (part * bands + band) * plan.band_rows;
    return {first + (warp - (band << plan.band_shift)) * kWarpPieces * plan.piece_rows,
            band < bands ? first + plan.band_rows : 0};
  }

  /// Lane `c` gets the count of bit `c` in each of the warp's pieces. Waits for the inputs as
  /// late as it can.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION Counts count_pieces(Lanes lanes, Params params, uint32_t word,
                                                     RowRange rows) {
    const BitGrid<const uint32_t> bits = params.job.bits;
    const uint32_t piece_rows = params.plan.piece_rows;
    Counts counts{};
    uint32_t done = 0;
    do {
      const uint32_t row = rows.first + done + lane_of(lanes);
      uint32_t rows_left =
          done + lane_of(lanes) < piece_rows ? distance_to(smaller(rows.end, bits.rows), row) : 0;
      DECODEKIT_GLOBAL const uint32_t* from = word_at(bits, row, word);
      if (done == 0) {
        if (rows_left != 0 && lane_of(lanes) == 0) Lanes::prefetch(from);
        Lanes::await_inputs();
      }
      if (is_given(bits.count)) {
        rows_left = smaller(rows_left, distance_to(live_rows(bits.count, bits.rows), row));
      }
      Array<uint32_t, kWarpPieces> words{};
      DECODEKIT_UNROLL
      for (uint32_t i = 0; i < kWarpPieces; ++i, from += piece_rows * bits.row_stride) {
        if (i * piece_rows < rows_left) words.at[i] = load(from);
      }
      // This branch also keeps the compiler from starting on one word before it loads the next.
      if (Lanes::ballot(rows_left != 0) == 0) break;
      const Counts more = count_columns(lanes, words);
      DECODEKIT_UNROLL
      for (uint32_t i = 0; i < kWarpPieces; ++i) counts.at[i] += more.at[i];
      done += kWarpLanes;
    } while (done < piece_rows);
    return counts;
  }

  /// For partials whose columns adjoin, each lane's counts are already in the right lane.
  static DECODEKIT_LANE_FUNCTION void store_by_tile(PopcountJob job, uint32_t col, uint32_t tile,
                                                    Counts counts) {
    DECODEKIT_GLOBAL uint32_t* to = partial_at(job.partials, col, tile);
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < kWarpPieces; ++i, to += job.partials.tile_stride) {
      if (tile + i < job.partials.tiles && col < job.bits.cols) *to = counts.at[i];
    }
  }

  /// For partials whose tiles adjoin, a thread takes one piece through the columns.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void store_by_column(Lanes lanes, PopcountJob job,
                                                      uint32_t first_col, uint32_t first_tile,
                                                      DECODEKIT_SHARED Shared& shared) {
    constexpr uint32_t kColStep = kThreads / kBlockPieces;
    const uint32_t slot = lanes.rank % kBlockPieces;
    const uint32_t col = lanes.rank / kBlockPieces;
    if (first_tile + slot >= job.partials.tiles) return;
    DECODEKIT_SHARED const uint16_t* from = &shared.of_piece[slot][col];
    DECODEKIT_GLOBAL uint32_t* to = partial_at(job.partials, first_col + col, first_tile + slot);
    const int64_t spacing = kColStep * job.partials.col_stride;
    // Only the last word can be partial, so the others store without a check on each column.
    const uint32_t cols = job.bits.cols - first_col;
    if (cols >= kWordBits) {
      DECODEKIT_UNROLL
      for (uint32_t step = 0; step < kWordBits; step += kColStep, to += spacing) *to = from[step];
    } else {
      DECODEKIT_UNROLL_BY(4)
      for (uint32_t step = 0; col + step < cols; step += kColStep, to += spacing) *to = from[step];
    }
  }

  template <uint32_t MaxRows>
  static DECODEKIT_LANE_FUNCTION uint32_t sum_column(DECODEKIT_SHARED const uint32_t* table,
                                                     uint32_t col, uint32_t rows) {
    uint32_t sum = 0;
    DECODEKIT_UNROLL
    for (uint32_t row = 0; row < MaxRows; ++row) {
      sum += row < rows ? table[row * kWordBits + col] : 0;
    }
    return sum;
  }

  /// A warp adds up the warps of one tile.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void store_summed(Lanes lanes, Params params, uint32_t col,
                                                   uint32_t part, DECODEKIT_SHARED Shared& shared) {
    const uint32_t warps = 1U << params.plan.band_shift;
    const uint32_t tiles = TileShape::kWarps >> params.plan.band_shift;
    const uint32_t tile = part * tiles + warp_of(lanes);
    if (warp_of(lanes) >= tiles || tile >= params.job.partials.tiles || col >= params.job.bits.cols)
      return;
    *partial_at(params.job.partials, col, tile) = sum_column<TileShape::kWarps>(
        shared.of_warp + warp_of(lanes) * warps * kWordBits, lane_of(lanes), warps);
  }

  /// For the first warp of a block.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void store_totals(Lanes lanes, Place place, Params params,
                                                   bool clustered,
                                                   DECODEKIT_SHARED Shared& shared) {
    uint32_t total = sum_column<TileShape::kWarps>(shared.of_warp, lanes.rank, TileShape::kWarps);
    if (clustered) {
      send(lanes, place, shared.of_part, lanes.rank, total);
      if (place.part != 0) return;
      receive(lanes, shared.of_part);
      total = sum_column<kMaxCluster>(shared.of_part.slots, lanes.rank, place.parts);
    }
    const uint32_t col = place.group * kWordBits + lanes.rank;
    if (col >= params.job.bits.cols) return;
    put_total(lanes, params.job, params.plan.adds_totals, col, total);
  }

  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void run(Lanes lanes, Place place, Params params,
                                          DECODEKIT_SHARED Shared& shared) {
    // So few rows are too little work to hide the launch of the next kernel.
    if (params.job.bits.rows <= kWarpLanes) Lanes::let_next_start();
    const PopcountPlan plan = params.plan;
    const PopcountJob job = params.job;
    if (place.group >= words_per_row(job.bits)) return;
    const bool clustered = Lanes::kHasClusters && place.parts > 1 && !plan.adds_totals;
    if (clustered) {
      open_inbox(lanes, place, shared.of_part);
      await_inbox(lanes);
    }

    const uint32_t lane = lane_of(lanes);
    const uint32_t first_col = place.group * kWordBits;
    const uint32_t first_piece = place.part * kBlockPieces;
    const uint32_t first_slot = warp_of(lanes) * kWarpPieces;
    const Counts counts =
        count_pieces(lanes, params, place.group, rows_of(plan, place.part, warp_of(lanes)));
    uint32_t total = 0;
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < kWarpPieces; ++i) {
      total += counts.at[i];
      shared.of_piece[first_slot + i][lane] = static_cast<uint16_t>(counts.at[i]);
    }
    shared.of_warp[lanes.rank] = total;
    Lanes::barrier();

    if (plan.partials == PartialStores::kByColumn) {
      store_by_column(lanes, job, first_col, first_piece, shared);
    } else if (plan.partials == PartialStores::kByTile) {
      store_by_tile(job, first_col + lane, first_piece + first_slot, counts);
    } else if (plan.partials == PartialStores::kSummed) {
      store_summed(lanes, params, first_col + lane, place.part, shared);
    }
    if (warp_of(lanes) == 0) store_totals(lanes, place, params, clustered, shared);
  }
};

}  // namespace detail
}  // namespace decodekit
