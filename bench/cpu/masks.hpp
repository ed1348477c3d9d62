// The masks and the vocabulary of a case, and what a call must move under them.
#pragma once

#include "cpu/logits.hpp"

namespace bench {

class Masks {
 public:
  /// A set of masks for each set of logits. They repeat after `cycle` sets.
  Masks(const LogitsCase& input, std::size_t cycle, std::size_t sets);

  [[nodiscard]] dk::Bitmask view(std::size_t set) const {
    return {row(set, 0), input_.rows, row_words_};
  }
  [[nodiscard]] dk::Vocabulary vocabulary() const;

  [[nodiscard]] std::size_t token_of(std::size_t col) const {
    return input_.first_token + col +
           (offsets_.empty() ? 0 : static_cast<std::size_t>(offsets_[col]));
  }

  [[nodiscard]] bool allows(std::size_t set, std::size_t position, std::size_t col) const {
    const std::size_t token = token_of(col);
    return (row(set, position)[token / 32] >> token % 32 & 1) != 0;
  }

  /// Adds a row of the first cycle to the floor: its mask, and the cache lines of its logits that
  /// hold an allowed column, or a banned one for masked_fill.
  void count(std::size_t set, std::size_t position, const void* logits);

  /// Times a call beside the floor of the mean set, and beside a plain read.
  template <class T>
  [[nodiscard]] Measured time(const Context& context, const LogitSets<T>& logits,
                              const Call& call) const {
    const std::size_t mask_bytes = mask_bytes_ / logits.cycle;
    const std::size_t map_bytes = offsets_.size() * sizeof(int32_t);
    const std::size_t line_bytes = std::min(line_bytes_ / logits.cycle, logits.active_bytes());
    const std::size_t written = input_.operation == Operation::kFill ? line_bytes : 0;
    const Call floor = [&](std::size_t set) {
      move_bytes(row(set, 0), mask_bytes);
      if (map_bytes != 0) move_bytes(offsets_.data(), map_bytes);
      move_bytes(logits.cells(set), line_bytes - written, logits.cells(set), written);
    };
    return {logits.time(context,
                        {{"decodekit", call}, {"floor", floor}, {"read", logits.plain_read()}}),
            mask_bytes + map_bytes + line_bytes};
  }

 private:
  [[nodiscard]] const uint32_t* row(std::size_t set, std::size_t position) const {
    return &words_[(set * input_.rows + position) * row_words_];
  }

  LogitsCase input_;
  std::size_t row_words_;
  std::vector<uint32_t> words_;
  std::vector<int32_t> offsets_;
  std::size_t mask_bytes_ = 0;
  std::size_t line_bytes_ = 0;
};

}  // namespace bench
