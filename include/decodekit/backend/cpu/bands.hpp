// Decides which masks of a task are translated through the token map together.
#pragma once

#include <algorithm>

#include "decodekit/backend/cpu/map_survey.hpp"

namespace decodekit::detail::cpu {

enum class MaskUse : uint8_t { kFill, kScan };

template <class Job>
class Bands {
 public:
  Bands(const Processor& processor, const Surveyed<Job>& job, Range columns, MaskUse use)
      : processor_(processor), job_(job), columns_(columns), use_(use) {}

  /// Calls `visit(job, band, piece)` until that has covered the positions and the columns. A
  /// position gets its pieces in ascending order.
  template <class Visit>
  void for_each(Range positions, Visit visit) const {
    if (!can_translate() || !is_worth_translating(positions.size()))
      return visit(job_, positions, columns_);
    translate_and_visit(positions, visit);
  }

 private:
  [[nodiscard]] bool can_translate() const {
    return is_given(job_.masks.map.offsets) && job_.survey.ascends && columns_.size() > 0 &&
           job_.survey.highest_token < job_.masks.tokens && job_.masks.tokens >= kBlockColumns;
  }

  /// The mask words from the first column's token to the last one's.
  [[nodiscard]] Range used_words() const {
    const auto word_of = [&](uint32_t column) {
      return token_of(job_.masks.map, job_.masks.first_column + column) / kWordBits;
    };
    return {word_of(columns_.begin), word_of(columns_.end - 1) + 1};
  }

  /// Translating costs as much as looking each column up in four masks, and a word in 40.
  [[nodiscard]] bool is_worth_translating(uint64_t masks) const {
    return masks * columns_.size() >=
           uint64_t{4} * columns_.size() + uint64_t{40} * used_words().size();
  }

  /// Goes by some words from the middle.
  [[nodiscard]] bool seems_costly(const uint32_t* mask) const {
    const Range used = used_words();
    const uint32_t count = std::clamp(used.size() / 16, 8U, 256U);
    const Range sample = used.from(used.begin + distance_to(used.size(), count) / 2, count);
    uint32_t empty = 0;
    uint32_t full = 0;
    for (uint32_t word = sample.begin; word < sample.end; ++word) {
      empty += load(mask + word) == 0 ? 1 : 0;
      full += load(mask + word) == kAllBits ? 1 : 0;
    }
    if (empty == sample.size()) return false;
    if (use_ == MaskUse::kFill) return full < sample.size();
    // A long scan seldom looks at a dense mask, since few logits can beat the best so far.
    constexpr uint32_t kShortScanColumns = 4096;
    return columns_.size() <= kShortScanColumns || 2 * empty >= sample.size();
  }

  /// Takes as many of `positions` into a band as fit, and returns how many masks it will translate.
  uint32_t choose_band(Range positions, TranslatedMasks& translated) const {
    const Range most = positions.from(positions.begin, TranslatedMasks::kMaxPositions);
    uint32_t count = 0;
    uint32_t position = most.begin;
    for (; position < most.end && count < TranslatedMasks::kMaxMasks; ++position) {
      const uint32_t* mask = locate(job_, position).mask.words;
      const bool is_chosen = mask != nullptr && seems_costly(mask);
      translated.slots[position - most.begin] =
          is_chosen ? static_cast<uint8_t>(count) : TranslatedMasks::kNotTranslated;
      if (is_chosen) std::fill(translated.sources + count++, std::end(translated.sources), mask);
    }
    translated.band = {most.begin, position};
    return count;
  }

  /// Out of line, so that other calls do not need its stack.
  template <class Visit>
  __attribute__((noinline)) void translate_and_visit(Range positions, Visit visit) const {
    TranslatedMasks translated;
    Surveyed<Job> job = job_;
    job.translated = &translated;
    const auto translate = [&](const auto* offsets) {
      dispatch<Translate, InstructionSet::kAvx2>(processor_.instructions, job.masks, offsets,
                                                 &translated);
    };
    const IntArray offsets = job.masks.map.offsets;
    for (; positions.size() > 0; positions.begin = translated.band.end) {
      if (!is_worth_translating(choose_band(positions, translated))) {
        visit(job_, translated.band, columns_);
        continue;
      }
      for (uint32_t first = columns_.begin; first < columns_.end; first = translated.piece.end) {
        translated.piece = columns_.from(first, TranslatedMasks::kMaxColumns);
        offsets.narrow != nullptr ? translate(offsets.narrow) : translate(offsets.wide);
        visit(job, translated.band, translated.piece);
      }
    }
  }

  const Processor& processor_;
  const Surveyed<Job>& job_;
  Range columns_;
  MaskUse use_;
};

}  // namespace decodekit::detail::cpu
