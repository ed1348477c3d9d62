// Rewrites masks over tokens as masks over columns, after which a kernel needs no token map.
//
// A block takes 32 rows and transposes their masks, a window of tokens at a time. One read of
// shared memory then tells a column about all 32.
#pragma once

#include "decodekit/core/token_mask.hpp"
#include "decodekit/grid/place.hpp"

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

struct TranslateParams {
  uint32_t first_position;
  uint32_t positions;
  uint32_t cols;
  /// A row per position, starting at the word of the first column. Each block's words must fit.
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

/// Bit `r` of word `c` of the result is bit `c` of word `r`.
template <uint32_t Size = kWordBits / 2>
DECODEKIT_FUNCTION Array<uint32_t, kWordBits> transposed(Array<uint32_t, kWordBits> words) {
  constexpr uint32_t kKept = kAllBits / ((1U << Size) + 1);
  DECODEKIT_UNROLL
  for (uint32_t i = 0; i < kWordBits; ++i) {
    if ((i & Size) != 0) continue;
    // Partners swap the off-diagonal blocks of this size.
    const uint32_t upper = words.at[i];
    words.at[i] = merge_bits<kKept>(upper, words.at[i + Size] << Size);
    words.at[i + Size] = merge_bits<kKept>(upper >> Size, words.at[i + Size]);
  }
  if constexpr (Size > 1) words = transposed<Size / 2>(words);
  return words;
}

struct TranslateKernel {
  static DECODEKIT_CONSTANT uint32_t kThreads = 128;
  static DECODEKIT_CONSTANT uint32_t kWarps = kThreads / kWarpLanes;
  static DECODEKIT_CONSTANT uint32_t kRows = kWordBits;
  /// The columns of a thread, and so the words that a warp makes for each row.
  static DECODEKIT_CONSTANT uint32_t kItems = 8;
  static DECODEKIT_CONSTANT uint32_t kWords = kWarps * kItems;
  /// Tokens that are spread over more windows than this are cheaper to fetch one by one.
  static DECODEKIT_CONSTANT uint32_t kMaxWindows = 16;
  using Params = TranslateParams;
  using Items = Array<uint32_t, kItems>;

  struct Shared {
    /// Null for a row whose mask is not read.
    DECODEKIT_GLOBAL const uint32_t* masks[kRows];
    uint32_t lowest[kWarps];
    uint32_t highest[kWarps];
    /// The rows that allow each token of the window, padded against bank conflicts.
    uint32_t window[kThreads][kWordBits + 1];
  };

  static DECODEKIT_LANE_FUNCTION void find_mask(Params params, uint32_t row, bool writes_index,
                                                DECODEKIT_SHARED Shared& shared) {
    const uint32_t position = params.first_position + row;
    shared.masks[row % kRows] = nullptr;
    if (position >= params.positions) return;
    const auto mask = find_row(params.masks.rows, position);
    const RowActivity logits = params.logits;
    if (!logits.indirect || look_up_row(logits.map, logits.rows, position) >= 0)
      shared.masks[row % kRows] = mask.data;
    if (!writes_index) return;
    const bool is_marked =
        mask.row == kFaultyRow || (mask.row < 0 && params.inactive == InactiveMask::kSkipsRow);
    params.index[row] = is_marked ? mask.row : static_cast<int32_t>(row);
  }

  static DECODEKIT_LANE_FUNCTION uint32_t load_word(DECODEKIT_SHARED Shared& shared, uint32_t row,
                                                    uint32_t word) {
    DECODEKIT_GLOBAL const uint32_t* mask = shared.masks[row];
    return mask != nullptr ? load(in_global_memory(mask) + word) : 0;
  }

  /// The rows that allow each of the tokens that lie in the words from `first` to `last`.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION Items through_windows(Lanes lanes, Items tokens, uint32_t first,
                                                       uint32_t last,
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
      DECODEKIT_UNROLL
      for (uint32_t i = 0; i < kItems; ++i) {
        const uint32_t word = tokens.at[i] / kWordBits - first;
        if (word < kThreads) rows.at[i] = shared.window[word][tokens.at[i] % kWordBits];
      }
      Lanes::barrier();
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

  /// The rows that allow each of a thread's tokens. It means nothing for an uncovered token.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION Items rows_allowing(Lanes lanes, Items tokens, uint32_t covered,
                                                     DECODEKIT_SHARED Shared& shared) {
    uint32_t lowest = kAllBits;
    uint32_t highest = 0;
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < kItems; ++i) {
      if (tokens.at[i] >= covered) continue;
      lowest = smaller(lowest, tokens.at[i]);
      highest = larger(highest, tokens.at[i]);
    }
    lowest = Lanes::warp_min(lowest);
    highest = Lanes::warp_max(highest);
    if (lane_of(lanes) == 0) {
      shared.lowest[warp_of(lanes)] = lowest;
      shared.highest[warp_of(lanes)] = highest;
    }
    Lanes::barrier();
    const uint32_t first = Lanes::warp_min(shared.lowest[lanes.rank % kWarps]) / kWordBits;
    const uint32_t last = Lanes::warp_max(shared.highest[lanes.rank % kWarps]) / kWordBits;
    if (last >= first + kMaxWindows * kThreads) return one_by_one(tokens, covered, shared);
    return through_windows(lanes, tokens, first, last, shared);
  }

  /// Turns the rows of each of a word's columns into that word of each row.
  static DECODEKIT_LANE_FUNCTION void store_words(Params params, Place place, uint32_t word,
                                                  DECODEKIT_SHARED Shared& shared) {
    Array<uint32_t, kRows> words;
    DECODEKIT_UNROLL
    for (uint32_t bit = 0; bit < kWordBits; ++bit) words.at[bit] = shared.window[word][bit];
    words = transposed(words);
    const uint32_t first_row = place.part * kRows;
    const uint32_t rows = distance_to(params.positions, params.first_position + first_row);
    DECODEKIT_GLOBAL uint32_t* to =
        params.words + uint64_t{first_row} * params.stride + place.group * kWords + word;
    DECODEKIT_UNROLL
    for (uint32_t row = 0; row < kRows; ++row, to += params.stride) {
      if (row < rows) *to = words.at[row];
    }
  }

  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void run(Lanes lanes, Place place, Params params,
                                          DECODEKIT_SHARED Shared& shared) {
    const MaskSource masks = params.masks;
    const uint32_t row = place.part * kRows + lane_of(lanes);
    const uint32_t first_word = place.group * kWords + warp_of(lanes) * kItems;
    if (place.group * kWords >= params.stride) return;
    Lanes::await_inputs();

    // A shard's first word also gets the columns before the shard, which nothing looks at.
    const uint32_t column =
        (masks.first_column / kWordBits + first_word) * kWordBits + lane_of(lanes);
    if (warp_of(lanes) == 0)
      find_mask(params, row, params.index != nullptr && place.group == 0, shared);
    const Items tokens =
        tokens_of<kItems>(masks.map, column, kWordBits, masks.first_column + params.cols - 1);
    bool faulty = column >= masks.first_column && is_faulty_token(masks, tokens.at[0]);
    DECODEKIT_UNROLL
    for (uint32_t i = 1; i < kItems; ++i) faulty |= is_faulty_token(masks, tokens.at[i]);

    const Items allowing = rows_allowing(lanes, tokens, masks.tokens, shared);
    const uint32_t constrained = Lanes::ballot(shared.masks[lane_of(lanes)] != nullptr);
    const uint32_t keeping = masks.keep_uncovered ? kAllBits : ~constrained;
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < kItems; ++i) {
      const uint32_t covering = tokens.at[i] < masks.tokens ? constrained : 0;
      const uint32_t uncovered = tokens.at[i] < masks.map.real_tokens ? keeping : 0;
      shared.window[warp_of(lanes) * kItems + i][lane_of(lanes)] =
          choose_bits(covering, allowing.at[i], uncovered);
    }
    Lanes::barrier();
    // Neighbouring blocks use different warps, and so different parts of a processor.
    if (warp_of(lanes) == place.group % kWarps) store_words(params, place, lane_of(lanes), shared);
    report_if(lanes, faulty, params.error_word, kTokenMapFault);
  }
};

}  // namespace detail
}  // namespace decodekit
