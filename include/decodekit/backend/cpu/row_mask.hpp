// One row's mask, as stretches that a kernel can pass over and as blocks.
#pragma once

#include "decodekit/backend/cpu/map_survey.hpp"
#include "decodekit/backend/cpu/mapped_block.hpp"
#include "decodekit/backend/cpu/sparse_stretch.hpp"

namespace decodekit::detail::cpu {

/// Only what most blocks of a dense mask need is inlined. The rest is compiled once for all types.
class RowMask {
 public:
  /// The kernel's vectors have `bytes`.
  template <class Job>
  DECODEKIT_SIMD RowMask(const Surveyed<Job>& job, uint32_t position, MaskRow mask, uint32_t bytes)
      : mask_(mask),
        map_(job.masks.map),
        instructions_(bytes > kNarrowestVector ? InstructionSet::kAvx2 : InstructionSet::kBaseline),
        is_mapped_(is_given(map_.offsets)),
        is_covered_(!is_mapped_ || job.survey.highest_token < mask.tokens),
        ascends_(job.survey.ascends) {
    if (job.translated != nullptr && job.translated->holds(position)) {
      mask_ = job.translated->of(position);
      is_mapped_ = false;
      return;
    }
    // A shard's words do not adjoin those of the next row, so reading on does not prefetch them.
    if (job.cols <= kBlockColumns || position + 1 == job.positions) return;
    if (const uint32_t* next = find_row(job.masks.rows, position + 1).data)
      prefetch_lines(next, smaller(job.cols / 8, kMaskAheadBytes), mask.first_token / 8);
  }

  /// Guesses from one word whether the first few columns allow many.
  [[nodiscard]] DECODEKIT_SIMD bool seems_dense(Range columns) const {
    constexpr int kFewBits = 3;
    const uint32_t token = token_at(columns.begin);
    if (token >= mask_.tokens) return mask_.keep_uncovered;
    const uint32_t* word = mask_.words + token / kWordBits;
    prefetch(word, kMaskAheadBytes);
    return __builtin_popcount(load(word)) > kFewBits;
  }

  // These two return the column where they stop, which may be early.

  /// Passes over columns for as long as few are allowed, and lists those.
  DECODEKIT_SIMD uint32_t list_sparse(Range columns, ColumnList& list) const {
    if (columns.size() < kBlockColumns || seems_dense(columns)) return columns.begin;
    if (is_mapped_) return skip_words(columns, 0);
    const uint32_t end = smaller(columns.end, distance_to(mask_.tokens, mask_.first_token));
    if (columns.begin >= end) return columns.begin;
    return dispatch<SparseStretch, InstructionSet::kAvx2>(instructions_, mask_,
                                                          Range{columns.begin, end}, &list);
  }

  [[nodiscard]] DECODEKIT_SIMD uint32_t skip_allowed(Range columns) const {
    if (columns.size() < kBlockColumns) return columns.begin;
    const uint32_t word = token_at(columns.begin) / kWordBits;
    const bool starts_run = word + kBlockWords <= mask_.tokens / kWordBits &&
                            all_equal<kBlockWords>(mask_.words + word, kAllBits);
    return starts_run ? skip_words(columns, kAllBits) : columns.begin;
  }

  [[nodiscard]] DECODEKIT_SIMD MaskBlock block(Range columns) const {
    const uint32_t token = mask_.first_token + columns.begin;
    if (is_mapped_ || columns.size() < kBlockColumns || token % kWordBits != 0 ||
        token + kBlockColumns > mask_.tokens) {
      return other_block(columns);
    }
    const uint32_t* words = mask_.words + token / kWordBits;
    return MaskBlock::of(kBlockColumns, [&](uint32_t i) { return load(words + i); });
  }

 private:
  [[nodiscard]] DECODEKIT_SIMD uint32_t token_at(uint32_t column) const {
    const uint32_t whole = mask_.first_token + column;
    return is_mapped_ ? token_of(map_, whole) : whole;
  }

  /// Whether so many words all equal `word`, which is 0 or all ones.
  template <uint32_t Count>
  static DECODEKIT_SIMD bool all_equal(const uint32_t* words, uint32_t word) {
    using V = Simd<uint32_t, kNarrowestVector>;
    prefetch_lines(words, Count * sizeof(uint32_t), kMaskAheadBytes);
    V differences{};
    DECODEKIT_SIMD_UNROLL
    for (uint32_t i = 0; i < Count; i += V::kLanes)
      differences = differences | (V::load(words + i) ^ V::all(word));
    return overall_or(differences) == 0;
  }

  /// Passes over words, so many at a time, for as long as they equal `word`.
  template <uint32_t Count>
  DECODEKIT_SIMD uint32_t skip_equal(Range words, uint32_t word) const {
    while (words.begin + Count <= words.end && all_equal<Count>(mask_.words + words.begin, word))
      words.begin += Count;
    return words.begin;
  }

  /// Passes over blocks for as long as their mask words equal `word`.
  [[nodiscard]] __attribute__((noinline, flatten)) uint32_t skip_words(Range columns,
                                                                       uint32_t word) const {
    if (!is_covered_ || !ascends_) return columns.begin;
    const uint32_t first = token_at(columns.begin);
    const uint32_t last = token_at(columns.end - 1);
    const uint32_t limit = last < mask_.tokens ? last / kWordBits + 1 : mask_.tokens / kWordBits;
    uint32_t end = skip_equal<4 * kBlockWords>({first / kWordBits, limit}, word);
    end = skip_equal<kBlockWords>({end, limit}, word);
    if (end + kBlockWords > limit) {
      while (end < limit && load(mask_.words + end) == word) ++end;
    }
    end *= kWordBits;
    if (end > last) return columns.end;
    if (!is_mapped_) return columns.begin + distance_to(end, first) / kBlockColumns * kBlockColumns;
    uint32_t column = columns.begin;
    while (column + kBlockColumns <= columns.end && token_at(column + kBlockColumns - 1) < end)
      column += kBlockColumns;
    return column;
  }

  [[nodiscard]] __attribute__((noinline, flatten)) MaskBlock other_block(Range columns) const {
    if (is_mapped_) return mapped_block(columns);
    const uint32_t count = columns.size();
    const uint32_t token = mask_.first_token + columns.begin;
    const uint32_t covered = distance_to(mask_.tokens, token);
    if (count == kBlockColumns && covered == 0) {
      const uint32_t uncovered = column_bits(mask_, columns.begin, kWordBits);
      return MaskBlock::of(kBlockColumns, [&](uint32_t /*i*/) { return uncovered; });
    }
    const bool is_aligned = token % kWordBits == 0;
    if (covered < count || (!is_aligned && count < kBlockColumns)) return by_rule(mask_, columns);

    const uint32_t* words = mask_.words + token / kWordBits;
    prefetch(words, kMaskAheadBytes);
    if (is_aligned) {
      return MaskBlock::of(
          count, [&](uint32_t i) { return load(words + i) & low_bits(count - i * kWordBits); });
    }
    return MaskBlock::of(kBlockColumns, [&](uint32_t i) {
      return funnel_shift(load(words + i), load(words + i + 1), token);
    });
  }

  [[nodiscard]] MaskBlock mapped_block(Range columns) const {
    if (!is_covered_) return by_rule(MappedMaskRow{mask_, map_}, columns);
    if (skip_words(columns, 0) == columns.end) return {};
    const Range whole{mask_.first_token + columns.begin, mask_.first_token + columns.end};
    const auto look_up = [&](const auto* offsets) {
      return dispatch<MappedBlock, InstructionSet::kAvx2>(instructions_, mask_, offsets, whole,
                                                          ascends_);
    };
    return map_.offsets.narrow != nullptr ? look_up(map_.offsets.narrow)
                                          : look_up(map_.offsets.wide);
  }

  /// Takes any block, as column_bits has it.
  template <class Mask>
  __attribute__((noinline)) static MaskBlock by_rule(const Mask& mask, Range columns) {
    return MaskBlock::of(columns.size(), [&](uint32_t i) {
      const Range run = columns.from(columns.begin + i * kWordBits, kWordBits);
      return column_bits(mask, run.begin, run.size());
    });
  }

  MaskRow mask_;
  const TokenMap& map_;
  InstructionSet instructions_;
  bool is_mapped_;
  /// Whether the mask has a bit for every token that the map names.
  bool is_covered_;
  bool ascends_;
};

}  // namespace decodekit::detail::cpu
