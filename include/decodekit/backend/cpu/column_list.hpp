// The few columns that a sparse mask allows.
#pragma once

#include "decodekit/backend/cpu/mask_block.hpp"

namespace decodekit::detail::cpu {

/// Columns are prefetched as they are listed and read later, so that their trips to memory overlap.
class ColumnList {
 public:
  static constexpr uint32_t kCapacity = 1536;

  DECODEKIT_SIMD ColumnList(const void* row, uint32_t column_bytes)
      : row_(row), column_bytes_(column_bytes) {}

  /// Adds the columns from `first` on whose bits are set.
  DECODEKIT_SIMD void add(uint32_t first, uint64_t bits) {
    uint64_t size = size_;
    for (; bits != 0; bits &= bits - 1) {
      const uint32_t column = first + static_cast<uint32_t>(__builtin_ctzll(bits));
      prefetch(row_, column * column_bytes_);
      columns_[size++] = column;
    }
    size_ = size;
  }

  __attribute__((noinline)) void add(uint32_t first, const MaskBlock& block) {
    for (uint32_t i = 0; i < kBlockPairs; ++i) add(first + i * kPairBits, block.pairs[i]);
  }

  /// A list that is not full has room for two blocks.
  [[nodiscard]] DECODEKIT_SIMD bool is_full() const {
    return size_ + 2 * kBlockColumns > kCapacity;
  }
  DECODEKIT_SIMD void clear() { size_ = 0; }

  [[nodiscard]] DECODEKIT_SIMD uint32_t size() const { return static_cast<uint32_t>(size_); }
  DECODEKIT_SIMD uint32_t operator[](uint32_t i) const { return columns_[i]; }

 private:
  const void* row_;
  uint64_t column_bytes_;
  uint64_t size_ = 0;
  uint32_t columns_[kCapacity];
};

}  // namespace decodekit::detail::cpu
