// Finds the best allowed column of a row, a block at a time.
#pragma once

#include "decodekit/backend/cpu/block_argmax.hpp"
#include "decodekit/backend/cpu/row_mask.hpp"
#include "decodekit/backend/cpu/row_walk.hpp"
#include "decodekit/backend/cpu/stream.hpp"
#include "decodekit/core/jobs/argmax.hpp"

namespace decodekit::detail::cpu {

/// Collects the values before it compares them, so that more loads are under way at once. It is out
/// of line to keep the kernels small.
template <class Format, class Transform>
__attribute__((noinline, flatten)) Candidate best_listed(const typename Format::Bits* logits,
                                                         const RowTransform<Transform>& transform,
                                                         const ColumnList& list) {
  constexpr bool kIsPlain = std::is_same_v<Transform, NoTransform>;
  using Compared = std::conditional_t<kIsPlain, Format, format::Fp32>;
  static_assert(ColumnList::kCapacity <= kNumberedColumns<typename Compared::Bits>);
  typename Compared::Bits values[ColumnList::kCapacity];
  for (uint32_t i = 0; i < list.size(); ++i) {
    if constexpr (kIsPlain) {
      values[i] = load(logits + list[i]);
    } else {
      values[i] =
          bit_cast<uint32_t>(transformed<Format>(transform, load(logits + list[i]), list[i]));
    }
  }
  const uint32_t best = best_in_block<Compared, kNarrowestVector>(values, list.size(), NoMask{}, 0);
  return {Compared::order_key(values[best]), list[best]};
}

/// Takes the blocks of a row from front to back.
template <class Format, class Transform, uint32_t Bytes>
class RowScan {
 public:
  using Bits = typename Format::Bits;

  /// A block with no more allowed columns than this is cheaper to read one by one.
  static constexpr uint32_t kFewColumns = 16;

  DECODEKIT_SIMD RowScan(const Bits* logits, const RowTransform<Transform>& transform,
                         ColumnList& list)
      : logits_(logits), transform_(transform), list_(list) {}

  /// `earlier` is the best of the columns before the stream.
  DECODEKIT_SIMD Candidate best_in(Stream<Bits> stream, const RowMask& mask, Candidate earlier) {
    best_ = earlier;
    while (stream.rest.size() > 0) {
      skip_losers(stream, mask);
      if (list_.is_full()) read_list();
      stream.rest.begin = mask.list_sparse(stream.rest, list_);
      const Range block = stream.front(kBlockColumns);
      if (block.size() > 0) add(block, mask.block(block), stream.ahead());
      stream.rest.begin = block.end;
    }
    if (list_.size() > 0) read_list();
    return best_;
  }

 private:
  static constexpr bool kIsPlain = std::is_same_v<Transform, NoTransform>;

  /// Few spans of a long row can beat the best so far, and the others need no look at the mask.
  DECODEKIT_SIMD void skip_losers(Stream<Bits>& stream, const RowMask& mask) const {
    constexpr uint32_t kSpan = kSpanColumns<Bits>;
    while (kIsPlain && stream.rest.size() >= kSpan && mask.seems_dense(stream.rest) &&
           !may_win<Format>(logits_ + stream.rest.begin, kSpan, stream.ahead()))
      stream.rest.begin += kSpan;
  }

  DECODEKIT_SIMD void add(Range block, const MaskBlock& mask, uint64_t ahead) {
    const uint32_t allowed = count_allowed(mask);
    if (allowed <= block.size() * kFewColumns / kBlockColumns) {
      list_.add(block.begin, MaskBlock{mask});
    } else if constexpr (kIsPlain) {
      add_dense<Format>(logits_ + block.begin, block, mask, ahead);
    } else {
      add_transformed(block, mask, allowed, ahead);
    }
  }

  template <class Of>
  DECODEKIT_SIMD bool may_win(const typename Of::Bits* values, uint32_t count,
                              uint64_t ahead) const {
    if (is_none(best_)) return true;
    const auto to_beat = KeyLanes<Of, Bytes>::all(lane_key_of(Of{}, best_.key));
    return overall_or(less(to_beat, highest_keys<Of, Bytes>(values, count, ahead))) != 0;
  }

  template <class Of>
  DECODEKIT_SIMD void add_dense(const typename Of::Bits* values, Range block, const MaskBlock& mask,
                                uint64_t ahead) {
    const uint32_t i = best_in_block<Of, Bytes>(values, block.size(), mask, ahead);
    best_ = better(best_, {Of::order_key(load(values + i)), block.begin + i});
  }

  DECODEKIT_SIMD void read_list() {
    best_ = better(best_, best_listed<Format>(logits_, transform_, list_));
    list_.clear();
  }

  /// A caller's transform sees each allowed logit once, and no other.
  DECODEKIT_SIMD void add_transformed(Range block, const MaskBlock& mask, uint32_t allowed,
                                      uint64_t ahead) {
    const Bits* logits = logits_ + block.begin;
    prefetch_lines(logits, block.size() * sizeof(Bits), ahead);
    uint32_t values[kBlockColumns];
    const auto transform = [&](uint32_t i) DECODEKIT_SIMD_LAMBDA {
      values[i] =
          bit_cast<uint32_t>(transformed<Format>(transform_, load(logits + i), block.begin + i));
    };
    if (allowed == kBlockColumns) {
      // The compiler vectorises this loop if the transform lets it.
      for (uint32_t i = 0; i < kBlockColumns; ++i) transform(i);
    } else {
      using V = Simd<uint32_t, Bytes>;
      DECODEKIT_SIMD_UNROLL
      for (uint32_t i = 0; i < kBlockColumns; i += V::kLanes)
        V::all(format::Fp32::kLowest).store(values + i);
      for_each_allowed(mask, block.size(), transform);
    }
    if (block.size() < kBlockColumns || may_win<format::Fp32>(values, kBlockColumns, 0))
      add_dense<format::Fp32>(values, block, mask, 0);
  }

  const Bits* logits_;
  const RowTransform<Transform>& transform_;
  ColumnList& list_;
  Candidate best_ = no_candidate();
};

/// Improves the winner of each of `positions` by the allowed ones among `columns`, which lie after
/// it.
struct MaskedScan {
  template <uint32_t Bytes, class Job>
  static DECODEKIT_SIMD void run(const Job& job, Range positions, Range columns,
                                 Candidate* winners) {
    const auto scan = [&](uint32_t position, const typename Job::Bits*,
                          uint64_t to_later_row) DECODEKIT_SIMD_LAMBDA {
      const auto row = locate(job, position);
      Candidate& winner = winners[position - positions.begin];
      if (row.cols != 0)
        winner = scan_row<Bytes>(job, position, row, columns, to_later_row, winner);
    };
    for_each_row(job.logits, job.positions, job.cols, positions, scan);
  }

  template <uint32_t Bytes, class Job, class Row>
  static DECODEKIT_SIMD Candidate scan_row(const Job& job, uint32_t position, const Row& row,
                                           Range columns, uint64_t to_later_row,
                                           Candidate earlier) {
    ColumnList list{row.logits, sizeof(*row.logits)};
    const auto transform = row_transform(job, row);
    RowScan<typename Job::Format, typename Job::Transform, Bytes> scanner{row.logits, transform,
                                                                          list};
    return scanner.best_in({columns, to_later_row}, RowMask{job, position, row.mask, Bytes},
                           earlier);
  }
};

}  // namespace decodekit::detail::cpu
