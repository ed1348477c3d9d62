// The popcount of a large matrix, in any layout and for any height of tile.
//
// The rows are cut into pieces that never cross a tile. Each warp takes one word through a run of
// consecutive pieces. The warps of a block form crews, in which they take neighbouring words of
// the same run, so that a crew reads row-major words and writes tile-major partials densely. The
// blocks of a group take the other words of the same runs. They start together, and so meet in the
// cache on the sectors that they share.
#pragma once

#include "decodekit/grid/popcount_sums.hpp"
#include "decodekit/warp/vertical_popcount.hpp"

namespace decodekit {
namespace detail {

struct StreamPlan {
  uint32_t crew_warps;
  uint32_t crews;
  uint32_t pieces;
  uint32_t run_pieces;
  uint32_t piece_rows;
  /// Without partials, all the rows are one tile.
  uint32_t tile_rows;
  /// Above 1, a warp takes one piece at a time, and adds to partials that have been cleared.
  uint32_t pieces_per_tile;
  /// Whether each column's partials of each run start on a sector.
  bool runs_are_aligned;
  bool reads_across_words;
  /// Whether the blocks add to the totals. If not, there is only one group.
  bool adds_totals;
};

struct StreamParams {
  StreamPlan plan;
  PopcountJob job;
};

DECODEKIT_CONSTANT uint32_t kSectorCounts = kSectorBytes / sizeof(uint32_t);

/// A thread loads `Depth` rows of each of a few pieces at once, and adds them up bitwise before
/// the warp counts their columns. A `Count` holds a partial until it is stored.
template <class TileShape, uint32_t Depth, class Count>
struct StreamPopcountKernel {
  static DECODEKIT_CONSTANT uint32_t kThreads = TileShape::kThreads;
  static DECODEKIT_CONSTANT uint32_t kWarps = TileShape::kWarps;
  static DECODEKIT_CONSTANT uint32_t kPieces = TileShape::kItems / Depth;
  static DECODEKIT_CONSTANT uint32_t kStepRows = Depth * kWarpLanes;
  static DECODEKIT_CONSTANT uint32_t kDigits = binary_digits(Depth);
  /// The tiles that go out together when the partials of a column adjoin.
  static DECODEKIT_CONSTANT uint32_t kBurst = larger(kPieces, kSectorCounts);
  static DECODEKIT_CONSTANT uint32_t kMaxPieceRows =
      low_bits(8 * sizeof(Count)) / kWarpLanes * kWarpLanes;
  using Params = StreamParams;
  using Digits = Array<uint32_t, kPieces * kDigits>;
  using Counts = Array<uint32_t, kPieces>;

  /// The padding avoids bank conflicts.
  struct Shared {
    uint32_t digits[kPieces * kDigits][kWarps][kWarpLanes + 4];
    /// A ring of each warp's last two bursts.
    Count recent[kWarps][2 * kBurst][kWordBits + 4 / sizeof(Count)];
  };

  /// A lane of a warp, and that warp's work.
  struct Post {
    uint32_t warp;
    uint32_t lane;
    uint32_t word;
    uint32_t first_piece;
    /// 0 for a warp that has nothing to do.
    uint32_t pieces;
  };

  static DECODEKIT_LANE_FUNCTION Post post_of(Params params, Place place, uint32_t crew,
                                              uint32_t member, uint32_t lane) {
    const StreamPlan plan = params.plan;
    const uint32_t word = place.part * plan.crew_warps + member;
    const uint32_t first = (place.group * plan.crews + crew) * plan.run_pieces;
    const bool works = crew < plan.crews && word < words_per_row(params.job.bits);
    return {crew * plan.crew_warps + member, lane, word, first,
            works ? smaller(plan.run_pieces, distance_to(plan.pieces, first)) : 0};
  }

  static DECODEKIT_LANE_FUNCTION uint32_t tile_of(StreamPlan plan, uint32_t piece) {
    return kPieces > 1 ? piece : piece / plan.pieces_per_tile;
  }

  /// The digits of the sums of a lane's rows in each piece. Counted from its first row, a piece
  /// ends after `piece_left` rows, and the input after `rows_left`.
  static DECODEKIT_LANE_FUNCTION Digits load_digits(Params params,
                                                    DECODEKIT_GLOBAL const uint32_t* from,
                                                    uint32_t piece_left, uint32_t rows_left) {
    const uint32_t piece_rows = params.plan.piece_rows;
    const int64_t row_stride = params.job.bits.row_stride;
    Array<Array<uint32_t, Depth>, kPieces> words{};
    DECODEKIT_UNROLL
    for (uint32_t d = 0; d < Depth; ++d, from += kWarpLanes * row_stride) {
      const uint32_t left = kPieces == 1 || d * kWarpLanes < piece_left ? rows_left : 0;
      DECODEKIT_GLOBAL const uint32_t* word = from;
      DECODEKIT_UNROLL
      for (uint32_t i = 0; i < kPieces; ++i, word += piece_rows * row_stride) {
        if (i * piece_rows + d * kWarpLanes < left) words.at[i].at[d] = load(word);
      }
    }
    Digits digits;
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < kPieces; ++i) {
      const auto sums = add_bitwise(words.at[i]);
      DECODEKIT_UNROLL
      for (uint32_t j = 0; j < kDigits; ++j) digits.at[i * kDigits + j] = sums.at[j];
    }
    return digits;
  }

  /// Each thread hands what it has loaded to the post that it loaded for.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION Digits hand_over(Lanes lanes, Post to, Digits digits,
                                                  DECODEKIT_SHARED Shared& shared) {
    if (to.warp < kWarps) {
      DECODEKIT_UNROLL
      for (uint32_t i = 0; i < kPieces * kDigits; ++i)
        shared.digits[i][to.warp][to.lane] = digits.at[i];
    }
    Lanes::barrier();
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < kPieces * kDigits; ++i) {
      digits.at[i] = shared.digits[i][warp_of(lanes)][lane_of(lanes)];
    }
    return digits;
  }

  /// Lane `c` gets the count of bit `c` in each piece, from `done` pieces into the warp's run.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION Counts count_pieces(Lanes lanes, Params params, Post own,
                                                     Post loaded, uint32_t done, uint32_t live,
                                                     DECODEKIT_SHARED Shared& shared) {
    const StreamPlan plan = params.plan;
    const uint32_t piece = loaded.first_piece + done;
    const uint32_t tile = tile_of(plan, piece);
    uint32_t first = tile * plan.tile_rows;
    uint32_t end = done < loaded.pieces ? live : 0;
    if constexpr (kPieces == 1) {
      end = smaller(end, first + plan.tile_rows);
      first += piece % plan.pieces_per_tile * plan.piece_rows;
      end = smaller(end, first + plan.piece_rows);
    }

    Counts counts{};
    DECODEKIT_UNROLL_BY(1)
    for (uint32_t step = 0; step < plan.piece_rows; step += kStepRows) {
      const uint32_t row = first + step + loaded.lane;
      Digits digits =
          load_digits(params, word_at(params.job.bits, row, loaded.word),
                      distance_to(plan.piece_rows, step + loaded.lane), distance_to(end, row));
      Lanes::barrier();
      if (plan.reads_across_words) digits = hand_over(lanes, loaded, digits, shared);
      if (done >= own.pieces) continue;
      digits = count_columns(lanes, digits);
      DECODEKIT_UNROLL
      for (uint32_t i = 0; i < kPieces * kDigits; ++i) {
        counts.at[i / kDigits] += digits.at[i] << (i % kDigits);
      }
    }
    return counts;
  }

  /// Stores each lane's counts as they are, which is dense if the columns of a tile adjoin.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void store_counts(Params params, Post own, uint32_t done,
                                                   Counts counts) {
    const PartialGrid partials = params.job.partials;
    const uint32_t col = own.word * kWordBits + own.lane;
    const uint32_t pieces = col < params.job.bits.cols ? distance_to(own.pieces, done) : 0;
    DECODEKIT_GLOBAL uint32_t* to =
        partial_at(partials, col, tile_of(params.plan, own.first_piece + done));
    if (kPieces == 1 && params.plan.pieces_per_tile > 1) {
      if (pieces != 0) Lanes::atomic_add(to, counts.at[0]);
      return;
    }
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < kPieces; ++i, to += partials.tile_stride) {
      if (i < pieces) *to = counts.at[i];
    }
  }

  /// Stores a burst of the recent counts of each column. It starts `stored` tiles into the run, or
  /// as much earlier as puts it on a sector: memory has to read a sector that is written in parts.
  template <bool Aligned>
  static DECODEKIT_LANE_FUNCTION void store_burst(Params params, Post own, uint32_t stored,
                                                  DECODEKIT_SHARED Shared& shared) {
    const PartialGrid partials = params.job.partials;
    const uint32_t first_bit = own.lane / kBurst * kBurst;
    const uint32_t first_col = own.word * kWordBits + first_bit;
    const uint32_t cols = distance_to(params.job.bits.cols, first_col);
    DECODEKIT_GLOBAL uint32_t* run = partial_at(partials, first_col, own.first_piece);
    const auto start = static_cast<uint32_t>(address_of(run) / sizeof(uint32_t));
    Array<uint32_t, kBurst> tiles;
    Array<uint32_t, kBurst> counts;
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < kBurst; ++i) {
      const uint32_t early = start + i % kSectorCounts * static_cast<uint32_t>(partials.col_stride);
      tiles.at[i] = stored + own.lane % kBurst - (Aligned ? 0 : early % kSectorCounts);
      counts.at[i] = shared.recent[own.warp][tiles.at[i] % (2 * kBurst)][first_bit + i];
    }
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < kBurst; ++i, run += partials.col_stride) {
      if (tiles.at[i] < own.pieces && i < cols) run[tiles.at[i]] = counts.at[i];
    }
  }

  /// For partials whose tiles adjoin: keeps the counts until they fill a burst or the run ends.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void store_in_bursts(Lanes /*lanes*/, Params params, Post own,
                                                      uint32_t done, Counts counts,
                                                      DECODEKIT_SHARED Shared& shared) {
    const StreamPlan plan = params.plan;
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < kPieces; ++i) {
      shared.recent[own.warp][done % (2 * kBurst) + i][own.lane] = static_cast<Count>(counts.at[i]);
    }
    const uint32_t known = done + kPieces;
    if (known % kBurst != 0 && known < plan.run_pieces) return;
    Lanes::barrier();
    if (own.pieces == 0) return;
    const uint32_t stored = done / kBurst * kBurst;
    if (plan.runs_are_aligned) return store_burst<true>(params, own, stored, shared);
    // The last bursts make up for having started early.
    const uint32_t end = known < plan.run_pieces ? known : known + kSectorCounts - 1;
    DECODEKIT_UNROLL_BY(1)
    for (uint32_t first = stored; first < end; first += kBurst)
      store_burst<false>(params, own, first, shared);
  }

  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void store_totals(Lanes lanes, Params params, Post own,
                                                   uint32_t total,
                                                   DECODEKIT_SHARED Shared& shared) {
    const StreamPlan plan = params.plan;
    if (plan.crews > 1) {
      Lanes::barrier();
      shared.digits[0][own.warp][own.lane] = total;
      Lanes::barrier();
    }
    const uint32_t col = own.word * kWordBits + own.lane;
    if (own.warp >= plan.crew_warps || col >= params.job.bits.cols) return;
    DECODEKIT_UNROLL_BY(1)
    for (uint32_t crew = 1; crew < plan.crews; ++crew) {
      total += shared.digits[0][crew * plan.crew_warps + own.warp][lane_of(lanes)];
    }
    put_total(lanes, params.job, plan.adds_totals, col, total);
  }

  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void run(Lanes lanes, Place place, Params params,
                                          DECODEKIT_SHARED Shared& shared) {
    const StreamPlan plan = params.plan;
    const PartialGrid partials = params.job.partials;
    if (place.group * plan.crews * plan.run_pieces >= plan.pieces) return;
    const uint32_t warp = uniform_warp_of(lanes);
    const uint32_t crew = warp / plan.crew_warps;
    const Post own = post_of(params, place, crew, warp % plan.crew_warps, lane_of(lanes));
    // To read across the words, the threads of a crew load for each other.
    Post loaded = own;
    if (plan.reads_across_words) {
      loaded = post_of(params, place, crew, lanes.rank % plan.crew_warps,
                       lanes.rank / plan.crew_warps % kWarpLanes);
    }
    Lanes::await_inputs();
    const uint32_t live = live_rows(params.job.bits.count, params.job.bits.rows);

    uint32_t total = 0;
    DECODEKIT_UNROLL_BY(1)
    for (uint32_t done = 0; done < plan.run_pieces; done += kPieces) {
      const Counts counts = count_pieces(lanes, params, own, loaded, done, live, shared);
      DECODEKIT_UNROLL
      for (uint32_t i = 0; i < kPieces; ++i) total += counts.at[i];
      if (partials.tile_stride == 1 && plan.pieces_per_tile == 1) {
        store_in_bursts(lanes, params, own, done, counts, shared);
      } else if (partials.counts != nullptr) {
        store_counts<Lanes>(params, own, done, counts);
      }
    }
    store_totals(lanes, params, own, total, shared);
  }
};

}  // namespace detail
}  // namespace decodekit
