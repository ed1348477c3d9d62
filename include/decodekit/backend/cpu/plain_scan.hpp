// argmax without a mask. It finds the highest key first and its column afterwards, so that no
// branch depends on the logits.
#pragma once

#include "decodekit/backend/cpu/block_argmax.hpp"
#include "decodekit/backend/cpu/row_walk.hpp"
#include "decodekit/backend/cpu/streams.hpp"
#include "decodekit/core/jobs/argmax.hpp"

namespace decodekit::detail::cpu {

template <class Format, uint32_t Bytes>
DECODEKIT_SIMD int32_t highest_key(const typename Format::Bits* logits, uint32_t count,
                                   uint64_t ahead) {
  return overall_max(highest_keys<Format, Bytes>(logits, count, ahead)).lanes[0];
}

/// Rows of at most one block, which have no time for the bookkeeping of long ones.
struct ShortRows {
  template <uint32_t Bytes, class Format>
  static DECODEKIT_SIMD void run(const ArgmaxJob<Format>& job, Range positions) {
    using Bits = typename Format::Bits;
    constexpr uint32_t kFewVectors = 6;
    const uint32_t cols = job.cols;
    if (cols * sizeof(Bits) <= kFewVectors * Bytes) return run_in_one_pass<Bytes>(job, positions);
    emit_each<true>(job, positions, [&](const Bits* logits, uint64_t ahead) DECODEKIT_SIMD_LAMBDA {
      return first_with_key<Format, Bytes>(logits, cols,
                                           highest_key<Format, Bytes>(logits, cols, ahead));
    });
  }

  /// Uses the widest vectors that a row fills.
  template <uint32_t Bytes, class Format>
  static DECODEKIT_SIMD void run_in_one_pass(const ArgmaxJob<Format>& job, Range positions) {
    using Bits = typename Format::Bits;
    constexpr bool kIsNarrowest = Bytes <= smaller<uint32_t>(kNarrowestVector, 8 * sizeof(Bits));
    const uint32_t cols = job.cols;
    if constexpr (!kIsNarrowest) {
      if (cols * sizeof(Bits) < Bytes) return run_in_one_pass<Bytes / 2>(job, positions);
    }
    emit_each<false>(job, positions, [&](const Bits* logits, uint64_t ahead) DECODEKIT_SIMD_LAMBDA {
      return kIsNarrowest ? best_in_block<Format, Bytes>(logits, cols, NoMask{}, ahead)
                          : best_by_vectors<Format, Bytes>(logits, cols, NoMask{}, ahead);
    });
  }

  template <bool AsStreams, class Job, class Best>
  static DECODEKIT_SIMD void emit_each(const Job& shared, Range positions, Best best) {
    // A copy, which the compiler need not read again after each store.
    const Job job = shared;
    const auto pick = [&](uint32_t position, const typename Job::Bits* logits,
                          uint64_t ahead) DECODEKIT_SIMD_LAMBDA {
      emit(job, position, logits,
           logits == nullptr ? no_candidate() : Candidate{0, best(logits, ahead)});
    };
    for_each_row<AsStreams>(shared.logits, job.positions, job.cols, positions, pick);
  }
};

/// The best among `columns` for each of `positions`, whose rows are longer than a block.
struct LongRows {
  /// A stream of one row, or of a part of it.
  template <class Bits>
  struct Search {
    Stream stream;
    const Bits* logits;
    Candidate* winner;
    /// The highest lane key above the inverted first column of its block.
    int64_t best;
  };

  template <uint32_t Bytes, class Format>
  static DECODEKIT_SIMD void run(const ArgmaxJob<Format>& job, Range positions, Range columns,
                                 Candidate* winners) {
    using Bits = typename Format::Bits;
    const uint32_t parts = fills_streams(uint64_t{columns.size()} * sizeof(Bits)) ? kStreams : 1;
    Search<Bits> searches[kStreams];
    uint32_t count = 0;
    uint32_t rows_left = positions.size();
    const auto add = [&](uint32_t position, const Bits* logits,
                         uint64_t to_later_row) DECODEKIT_SIMD_LAMBDA {
      Candidate* winner = winners + (position - positions.begin);
      *winner = no_candidate();
      for (uint32_t i = 0; logits != nullptr && i < parts; ++i) {
        searches[count++] = {stream_of(columns, i, parts, sizeof(Bits), to_later_row), logits,
                             winner, INT64_MIN};
      }
      if (--rows_left == 0 || count == kStreams)
        finish<Bytes, Format>(searches, std::exchange(count, 0));
    };
    for_each_row<true>(job.logits, job.positions, job.cols, positions, add);
  }

  template <uint32_t Bytes, class Format>
  static DECODEKIT_SIMD void finish(Search<typename Format::Bits>* searches, uint32_t count) {
    for (bool is_busy = true; std::exchange(is_busy, false);) {
      DECODEKIT_SIMD_NO_UNROLL
      for (auto* search = searches; search < searches + count; ++search) {
        Range& rest = search->stream.rest;
        if (rest.size() == 0) continue;
        const uint64_t ahead = search->stream.ahead_of(rest.begin);
        rest.begin = rest.from(rest.begin, kBlockColumns).end;
        is_busy |= rest.size() > 0;
        // A short last block overlaps the one before.
        const uint32_t first = rest.begin - kBlockColumns;
        const int64_t key =
            highest_key<Format, Bytes>(search->logits + first, kBlockColumns, ahead);
        search->best = larger(search->best, key * kKeyUnit + ~first);
      }
    }
    DECODEKIT_SIMD_NO_UNROLL
    for (auto* search = searches; search < searches + count; ++search) {
      if (search + 1 < searches + count && search[1].winner == search->winner) {
        search[1].best = larger(search[1].best, search->best);
        continue;
      }
      uint32_t column = ~static_cast<uint32_t>(search->best);
      column += first_with_key<Format, Bytes>(search->logits + column, kBlockColumns,
                                              static_cast<int32_t>(search->best >> kWordBits));
      *search->winner = {Format::order_key(load(search->logits + column)), column};
    }
  }

  static constexpr int64_t kKeyUnit = int64_t{1} << kWordBits;
};

}  // namespace decodekit::detail::cpu
