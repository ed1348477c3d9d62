// Finds the best allowed column of a row, a block at a time.
#pragma once

#include "decodekit/backend/cpu/block_argmax.hpp"
#include "decodekit/backend/cpu/row_mask.hpp"
#include "decodekit/backend/cpu/row_walk.hpp"
#include "decodekit/backend/cpu/streams.hpp"
#include "decodekit/core/jobs/argmax.hpp"

namespace decodekit::detail::cpu {

/// It is out of line to keep the kernels small.
template <class Format, class Transform>
__attribute__((noinline, flatten)) Candidate best_listed(const typename Format::Bits* logits,
                                                         const RowTransform<Transform>& transform,
                                                         const ColumnList& list) {
  // As one integer, so that no branch waits for memory.
  int64_t best = to_shard_key(no_candidate());
  for (const uint32_t column : list) {
    const uint32_t key = column_key<Format>(transform, load(logits + column), column);
    best = larger(best, to_shard_key({key, column}));
  }
  return from_shard_key(best);
}

/// Takes the blocks of a row in any order.
template <class Format, class Transform, uint32_t Bytes>
class RowScan {
 public:
  using Bits = typename Format::Bits;

  /// A block with no more allowed columns than this is cheaper to read one by one.
  static constexpr uint32_t kFewColumns = 16;

  DECODEKIT_SIMD RowScan(const Bits* logits, const RowTransform<Transform>& transform,
                         ColumnList& list)
      : logits_(logits), transform_(transform), list_(list) {}

  /// Few blocks of a long row can beat the best so far, and the others need no look at the mask.
  [[nodiscard]] DECODEKIT_SIMD bool may_win(Range block, uint64_t ahead) const {
    return !kIsPlain || may_win<Format>(logits_ + block.begin, block, ahead);
  }

  /// Returns whether the block was dense.
  DECODEKIT_SIMD bool add(Range block, const MaskBlock& mask, uint64_t ahead) {
    const uint32_t allowed = count_allowed(mask);
    if (allowed <= block.size() * kFewColumns / kBlockColumns) {
      list_.add(block.begin, MaskBlock{mask});
      return false;
    }
    if constexpr (kIsPlain) {
      add_dense<Format>(logits_ + block.begin, block, mask, ahead);
    } else {
      add_transformed(block, mask, allowed, ahead);
    }
    return true;
  }

  /// Takes the sparse columns at the front, and returns where they end. The list then has room
  /// for a block.
  DECODEKIT_SIMD uint32_t add_sparse(Range columns, const RowMask& mask) {
    if (list_.is_full()) read_list();
    return mask.list_sparse(columns, list_);
  }

  DECODEKIT_SIMD Candidate finish() {
    if (list_.begin() != list_.end()) read_list();
    return best_;
  }

 private:
  static constexpr bool kIsPlain = std::is_same_v<Transform, NoTransform>;

  template <class Of>
  DECODEKIT_SIMD bool may_win(const typename Of::Bits* values, Range block, uint64_t ahead) const {
    if (block.size() < kBlockColumns || is_none(best_)) return true;
    const int32_t tie = block.begin < best_.column ? 1 : 0;
    const auto to_beat = KeyLanes<Of, Bytes>::all(lane_key_of(Of{}, best_.key) - tie);
    return overall_or(less(to_beat, highest_keys<Of, Bytes>(values, kBlockColumns, ahead))) != 0;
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
      const auto value = bit_cast<float>(format::widen(Format{}, load(logits + i)));
      const auto column = static_cast<int32_t>(transform_.first_column + block.begin + i);
      values[i] = bit_cast<uint32_t, float>(transform_.transform(value, transform_.row, column));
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
    if (may_win<format::Fp32>(values, block, 0)) add_dense<format::Fp32>(values, block, mask, 0);
  }

  const Bits* logits_;
  const RowTransform<Transform>& transform_;
  ColumnList& list_;
  Candidate best_ = no_candidate();
};

/// The best allowed among `columns` for each of `positions`.
struct MaskedScan {
  template <uint32_t Bytes, class Job>
  static DECODEKIT_SIMD void run(const Job& job, Range positions, Range columns,
                                 Candidate* winners) {
    const auto scan = [&](uint32_t position, const typename Job::Bits*,
                          uint64_t to_later_row) DECODEKIT_SIMD_LAMBDA {
      const auto row = locate(job, position);
      *winners++ = row.cols == 0 ? no_candidate()
                                 : scan_row<Bytes>(job, position, row, columns, to_later_row);
    };
    for_each_row(job.logits, job.positions, job.cols, positions, scan);
  }

  template <uint32_t Bytes, class Job, class Row>
  static DECODEKIT_SIMD Candidate scan_row(const Job& job, uint32_t position, const Row& row,
                                           Range columns, uint64_t to_later_row) {
    ColumnList list{row.logits, sizeof(*row.logits)};
    const auto transform = row_transform(job, row);
    RowScan<typename Job::Format, typename Job::Transform, Bytes> scanner{row.logits, transform,
                                                                          list};
    const RowMask mask{job, position, row.mask, Bytes};
    const auto skip = [&](Range rest)
                          DECODEKIT_SIMD_LAMBDA { return scanner.add_sparse(rest, mask); };
    const auto take = [&](Range block, uint64_t ahead) DECODEKIT_SIMD_LAMBDA {
      if (mask.seems_dense(block) && !scanner.may_win(block, ahead)) return true;
      return scanner.add(block, mask.block(block), ahead);
    };
    for_each_block<typename Job::Bits>(columns, to_later_row, skip, take);
    return scanner.finish();
  }
};

}  // namespace decodekit::detail::cpu
