// Rewrites masks over tokens as masks over columns, after which a kernel needs no token map.
//
// A block takes 32 rows and transposes their masks, a window of tokens at a time. One read of
// shared memory then tells a column about all 32.
#pragma once

#include "decodekit/core/token_mask.hpp"
#include "decodekit/grid/place.hpp"
#include "decodekit/grid/prefetch.hpp"
#include "decodekit/warp/transpose.hpp"

namespace decodekit {
namespace detail {

/// What a position whose mask is inactive means to the kernel that follows.
enum class InactiveMask : uint8_t { kFreesRow, kSkipsRow };

/// Enough of a RowSource to tell which positions have a row.
struct RowActivity {
  bool indirect;
  uint32_t rows;
  RowLookup map;
};

struct TranslateJob {
  uint32_t first_position;
  uint32_t positions;
  uint32_t cols;
  /// A row per position, starting at the word of the first column. Each warp's words must fit.
  DECODEKIT_GLOBAL uint32_t* words;
  uint32_t stride;
  /// If set, gets each position's row of `words`, or the mark of a mask that leaves it none.
  DECODEKIT_GLOBAL int32_t* index;
  InactiveMask inactive;
  DECODEKIT_GLOBAL uint32_t* error_word;
  MaskSource masks;
  /// The mask of a position without logits is not read, since its pointer may be stale.
  RowActivity logits;
};

struct TranslatePlan {
  /// The warps of a block that take columns. All of them load masks.
  uint32_t column_warps;
  /// Only then does a kernel start early enough to gain from prefetches.
  bool is_one_wave;
  /// The mask words that a block would need if the tokens were spread evenly.
  uint32_t even_share;
};

struct TranslateParams {
  TranslatePlan plan;
  TranslateJob job;
};

template <class TileShape>
struct TranslateKernel {
  static DECODEKIT_CONSTANT uint32_t kThreads = TileShape::kThreads;
  static DECODEKIT_CONSTANT uint32_t kWarps = TileShape::kWarps;
  static DECODEKIT_CONSTANT uint32_t kRegisters = TileShape::kItems > 4 ? 64 : 72;
  static DECODEKIT_CONSTANT uint32_t kRows = kWordBits;
  /// The columns of a thread, and so the words that a warp makes for each row.
  static DECODEKIT_CONSTANT uint32_t kItems = TileShape::kItems;
  /// Tokens that are spread over more windows than this are cheaper to fetch one by one.
  static DECODEKIT_CONSTANT uint32_t kMaxWindows = 16;
  using Params = TranslateParams;
  using Items = Array<uint32_t, kItems>;

  struct Shared {
    /// A row whose mask is not read repeats that of another, so that loads need no condition.
    DECODEKIT_GLOBAL const uint32_t* masks[kRows];
    /// The rows whose masks are read.
    uint32_t constrained;
    uint32_t lowest[kWarps];
    uint32_t highest[kWarps];
    /// The rows that allow each token of the window, padded against bank conflicts.
    uint32_t window[kThreads][kWordBits + 1];
  };

  /// Each lane of a warp finds the mask of one row.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void find_masks(Lanes lanes, Place place, TranslateJob job,
                                                 DECODEKIT_SHARED Shared& shared) {
    const uint32_t row = place.part * kRows + lane_of(lanes);
    const uint32_t position = job.first_position + row;
    DECODEKIT_GLOBAL const uint32_t* words = nullptr;
    if (position < job.positions) {
      const auto mask = find_row(job.masks.rows, position);
      const RowActivity logits = job.logits;
      if (!logits.indirect || look_up_row(logits.map, logits.rows, position) >= 0)
        words = mask.data;
      const bool is_marked =
          mask.row == kFaultyRow || (mask.row < 0 && job.inactive == InactiveMask::kSkipsRow);
      if (job.index != nullptr && place.group == 0)
        job.index[row] = is_marked ? mask.row : static_cast<int32_t>(row);
    }
    const uint32_t constrained = Lanes::ballot(words != nullptr);
    const uint32_t first_constrained = Lanes::popcount(~constrained & (constrained - 1)) % kRows;
    const uint32_t source = words != nullptr ? lane_of(lanes) : first_constrained;
    auto halves = bit_cast<Array<uint32_t, 2>>(words);
    halves = {{Lanes::shuffle(halves.at[0], source), Lanes::shuffle(halves.at[1], source)}};
    shared.masks[lane_of(lanes)] = bit_cast<DECODEKIT_GLOBAL const uint32_t*>(halves);
    if (lane_of(lanes) == 0) shared.constrained = constrained;
  }

  /// Which words a block needs shows only once it has read the map, so this goes by a guess.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void prefetch_masks(Lanes lanes, Place place, Params params) {
    const MaskSource masks = params.job.masks;
    const uint32_t position = params.job.first_position + place.part * kRows + lane_of(lanes);
    if (masks.rows.indirect || position >= params.job.positions) return;
    const uint32_t offset = warp_of(lanes) * (kLineBytes / uint32_t{sizeof(uint32_t)});
    const uint32_t word = place.group * params.plan.even_share + offset;
    if (offset < params.plan.even_share && word < masks.tokens / kWordBits)
      Lanes::prefetch(find_row(masks.rows, position).data + word);
  }

  static DECODEKIT_LANE_FUNCTION uint32_t load_word(DECODEKIT_SHARED Shared& shared, uint32_t row,
                                                    uint32_t word) {
    return load(in_global_memory(shared.masks[row]) + word);
  }

  /// The rows that allow each of the tokens that lie in the words from `first` to `last`.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION Items through_windows(Lanes lanes, bool has_columns, Items tokens,
                                                       uint32_t first, uint32_t last,
                                                       DECODEKIT_SHARED Shared& shared) {
    Items rows{};
    for (; first <= last; first += kThreads) {
      if (first + lanes.rank <= last) {
        Array<uint32_t, kRows> words;
        DECODEKIT_UNROLL
        for (uint32_t row = 0; row < kRows; ++row)
          words.at[row] = load_word(shared, row, first + lanes.rank);
        words = transposed(words);
        DECODEKIT_UNROLL
        for (uint32_t bit = 0; bit < kWordBits; ++bit)
          shared.window[lanes.rank][bit] = words.at[bit];
      }
      Lanes::barrier();
      if (has_columns) {
        DECODEKIT_UNROLL
        for (uint32_t i = 0; i < kItems; ++i) {
          const uint32_t word = tokens.at[i] / kWordBits - first;
          if (word < kThreads) rows.at[i] = shared.window[word][tokens.at[i] % kWordBits];
        }
      }
      if (first + kThreads <= last) Lanes::barrier();
    }
    return rows;
  }

  /// The same for the tokens below `covered`, in any order.
  static DECODEKIT_LANE_FUNCTION Items one_by_one(Items tokens, uint32_t covered,
                                                  DECODEKIT_SHARED Shared& shared) {
    Items rows{};
    DECODEKIT_UNROLL_BY(2)
    for (uint32_t row = 0; row < kRows; ++row) {
      DECODEKIT_UNROLL
      for (uint32_t i = 0; i < kItems; ++i) {
        const uint32_t token = smaller(tokens.at[i], covered - 1);
        rows.at[i] |= (load_word(shared, row, token / kWordBits) >> (token % kWordBits) & 1) << row;
      }
    }
    return rows;
  }

  /// The rows that allow each of a thread's tokens. It means nothing for an uncovered token or an
  /// unconstrained row.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION Items rows_allowing(Lanes lanes, bool has_columns, Items tokens,
                                                     uint32_t covered,
                                                     DECODEKIT_SHARED Shared& shared) {
    uint32_t lowest = kAllBits;
    uint32_t highest = 0;
    if (has_columns) {
      DECODEKIT_UNROLL
      for (uint32_t i = 0; i < kItems; ++i) {
        lowest = smaller(lowest, tokens.at[i]);
        if (tokens.at[i] < covered) highest = larger(highest, tokens.at[i]);
      }
      lowest = Lanes::warp_min(lowest);
      highest = Lanes::warp_max(highest);
    }
    if (lane_of(lanes) == 0) {
      shared.lowest[warp_of(lanes)] = lowest;
      shared.highest[warp_of(lanes)] = highest;
    }
    Lanes::barrier();
    const uint32_t warp = smaller(lane_of(lanes), kWarps - 1);
    lowest = Lanes::warp_min(shared.lowest[warp]);
    const uint32_t first = lowest / kWordBits;
    const uint32_t last = Lanes::warp_max(shared.highest[warp]) / kWordBits;
    if (shared.constrained == 0 || lowest >= covered) return {};
    if (last < first + kMaxWindows * kThreads)
      return through_windows(lanes, has_columns, tokens, first, last, shared);
    if (!has_columns) return {};
    return one_by_one(tokens, covered, shared);
  }

  /// Turns the rows of each column into words, of which each lane stores one row's.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void store_words(Lanes lanes, Place place, TranslateJob job,
                                                  uint32_t first_word, Items rows) {
    const uint32_t row = place.part * kRows + lane_of(lanes);
    DECODEKIT_GLOBAL uint32_t* to = job.words + uint64_t{row} * job.stride + first_word;
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < kItems; i += kVectorWords) {
      Vector words;
      DECODEKIT_UNROLL
      for (uint32_t w = 0; w < kVectorWords; ++w)
        words.word[w] = transpose_bits(lanes, rows.at[i + w]);
      if (job.first_position + row < job.positions) Lanes::store_vector(to + i, words);
    }
  }

  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void run(Lanes lanes, Place place, Params params,
                                          DECODEKIT_SHARED Shared& shared) {
    const TranslateJob job = params.job;
    const MaskSource masks = job.masks;
    const uint32_t warp = uniform_warp_of(lanes);
    const uint32_t first_word = (place.group * params.plan.column_warps + warp) * kItems;
    const bool has_columns = warp < params.plan.column_warps && first_word < job.stride;
    // A shard's first word also gets the columns before the shard, which nothing looks at.
    const uint32_t first_column = (masks.first_column / kWordBits + first_word) * kWordBits;
    const uint32_t last_column = masks.first_column + job.cols - 1;
    if (params.plan.is_one_wave) {
      const uint32_t offset = lane_of(lanes) * (kLineBytes / uint32_t{sizeof(int64_t)});
      prefetch_element(lanes, has_columns && place.part == 0 && offset < kItems * kWordBits,
                       masks.map.offsets, smaller(first_column + offset, last_column));
      prefetch_masks(lanes, place, params);
    }
    Lanes::await_inputs();

    if (warp == kWarps - 1) find_masks(lanes, place, job, shared);
    const uint32_t column = first_column + lane_of(lanes);
    Items tokens{};
    bool faulty = false;
    if (has_columns) {
      tokens = tokens_of<kItems>(masks.map, column, kWordBits, last_column);
      uint32_t highest = column >= masks.first_column ? tokens.at[0] : 0;
      DECODEKIT_UNROLL
      for (uint32_t i = 1; i < kItems; ++i) highest = larger(highest, tokens.at[i]);
      faulty = is_faulty_token(masks, highest);
    }
    Items rows = rows_allowing(lanes, has_columns, tokens, masks.tokens, shared);
    if (!has_columns) return;

    const uint32_t constrained = shared.constrained;
    const uint32_t keeping = masks.keep_uncovered ? kAllBits : ~constrained;
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < kItems; ++i) {
      const uint32_t covering = tokens.at[i] < masks.tokens ? constrained : 0;
      const uint32_t uncovered = tokens.at[i] < masks.map.real_tokens ? keeping : 0;
      rows.at[i] = choose_bits(covering, rows.at[i], uncovered);
    }
    store_words(lanes, place, job, first_word, rows);
    report_if(lanes, faulty, job.error_word, kTokenMapFault);
  }
};

}  // namespace detail
}  // namespace decodekit
