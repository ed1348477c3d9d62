// argmax without a mask. It finds the highest key first and its column afterwards, so that the
// scan has no branch that depends on the logits.
#pragma once

#include "decodekit/backend/cpu/block_argmax.hpp"
#include "decodekit/backend/cpu/row_walk.hpp"
#include "decodekit/backend/cpu/stream.hpp"
#include "decodekit/core/jobs/argmax.hpp"

namespace decodekit::detail::cpu {

template <class Format, uint32_t Bytes>
DECODEKIT_SIMD int32_t highest_key(const typename Format::Bits* logits, uint32_t count,
                                   uint64_t ahead) {
  return overall_max(highest_keys<Format, Bytes>(logits, count, ahead)).lanes[0];
}

/// The first column with the highest lane key of a span, once that is known.
template <class Format, uint32_t Bytes, class Bits>
DECODEKIT_SIMD uint32_t first_in_span(const Bits* logits, uint32_t count, int32_t key) {
  uint32_t first = 0;
  // Byte lanes cannot number a span, so the search first narrows to the block with the key.
  if constexpr (kNumberedColumns<Bits> < kSpanColumns<Bits>) {
    while (count - first > kBlockColumns &&
           highest_key<Format, Bytes>(logits + first, kBlockColumns, 0) != key)
      first += kBlockColumns;
    count = smaller(count, first + kBlockColumns);
    first = distance_to(count, kBlockColumns);
  }
  return first + first_with_key<Format, Bytes>(logits + first, count - first, key);
}

/// Rows that are taken as one span, and so searched whole for their column.
struct ShortRows {
  /// Up to here that costs less than whole spans do, the last of which overlaps the one before.
  static constexpr uint32_t kMaxBytes = 2560;

  template <uint32_t Bytes, class Format>
  static DECODEKIT_SIMD void run(const ArgmaxJob<Format>& job, Range positions) {
    using Bits = typename Format::Bits;
    constexpr uint32_t kFewVectors = 16;
    constexpr auto kFewColumns =
        smaller<uint32_t>(kFewVectors * Bytes / sizeof(Bits), kNumberedColumns<Bits>);
    const uint32_t cols = job.cols;
    if (cols <= kFewColumns) return run_in_one_pass<Bytes>(job, positions);
    emit_each(job, positions, [&](const Bits* logits, uint64_t ahead) DECODEKIT_SIMD_LAMBDA {
      return first_in_span<Format, Bytes>(logits, cols,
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
    emit_each(job, positions, [&](const Bits* logits, uint64_t ahead) DECODEKIT_SIMD_LAMBDA {
      return kIsNarrowest ? best_in_block<Format, Bytes>(logits, cols, NoMask{}, ahead)
                          : best_by_vectors<Format, Bytes>(logits, cols, NoMask{}, ahead);
    });
  }

  template <class Job, class Best>
  static DECODEKIT_SIMD void emit_each(const Job& shared, Range positions, Best best) {
    // A copy, which the compiler need not read again after each store.
    const Job job = shared;
    const auto pick = [&](uint32_t position, const typename Job::Bits* logits,
                          uint64_t ahead) DECODEKIT_SIMD_LAMBDA {
      emit(job, position, logits,
           logits == nullptr ? no_candidate() : Candidate{0, best(logits, ahead)});
    };
    for_each_row(shared.logits, job.positions, job.cols, positions, pick);
  }
};

/// The best among `columns` for each of `positions`, whose rows are longer than a span.
struct LongRows {
  template <uint32_t Bytes, class Format>
  static DECODEKIT_SIMD void run(const ArgmaxJob<Format>& job, Range positions, Range columns,
                                 Candidate* winners) {
    const auto scan = [&](uint32_t /*position*/, const typename Format::Bits* logits,
                          uint64_t to_later_row) DECODEKIT_SIMD_LAMBDA {
      *winners++ = logits == nullptr
                       ? no_candidate()
                       : scan_row<Bytes, Format>(logits, job.cols, {columns, to_later_row});
    };
    for_each_row(job.logits, job.positions, job.cols, positions, scan);
  }

  /// It takes whole spans, and so may also pick a column of the row that is not in the stream.
  template <uint32_t Bytes, class Format>
  static DECODEKIT_SIMD Candidate scan_row(const typename Format::Bits* logits, uint32_t cols,
                                           Stream<typename Format::Bits> stream) {
    constexpr uint32_t kSpan = kSpanColumns<typename Format::Bits>;
    // The highest lane key above the inverted first column of its span.
    int64_t best = INT64_MIN;
    for (; stream.rest.size() > 0; stream.rest.begin = stream.front(kSpan).end) {
      const uint32_t first = smaller(stream.rest.begin, cols - kSpan);
      const int64_t key = highest_key<Format, Bytes>(logits + first, kSpan, stream.ahead());
      best = larger(best, key * (int64_t{1} << kWordBits) + ~first);
    }
    uint32_t column = ~static_cast<uint32_t>(best);
    column += first_in_span<Format, Bytes>(logits + column, kSpan,
                                           static_cast<int32_t>(best >> kWordBits));
    return {Format::order_key(load(logits + column)), column};
  }
};

}  // namespace decodekit::detail::cpu
