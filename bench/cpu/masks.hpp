// The masks and the vocabulary of a case. Every set has the same, as an engine has just written
// them.
#pragma once

#include "cpu/context.hpp"

namespace bench {

class Masks {
 public:
  explicit Masks(const LogitsCase& input);

  [[nodiscard]] dk::Bitmask view() const { return {words_.data(), input_.rows, row_words_}; }
  [[nodiscard]] dk::Vocabulary vocabulary() const;

  [[nodiscard]] std::size_t token_of(std::size_t col) const {
    return input_.first_token + col +
           (offsets_.empty() ? 0 : static_cast<std::size_t>(offsets_[col]));
  }

  [[nodiscard]] bool allows(std::size_t position, std::size_t col) const {
    const std::size_t token = token_of(col);
    return (words_[position * row_words_ + token / 32] >> token % 32 & 1) != 0;
  }

  /// The bytes of the cache lines of a row that hold an allowed column, or else a banned one.
  [[nodiscard]] std::size_t line_bytes(std::size_t position, const void* row, bool allowed) const;

  /// What a call on so many rows must read of the masks and the token map, and a plain read of it.
  [[nodiscard]] std::size_t bytes(std::size_t rows) const;
  void read(std::size_t rows) const;

 private:
  [[nodiscard]] std::size_t mask_bytes(std::size_t rows) const;

  LogitsCase input_;
  std::size_t row_words_;
  std::vector<uint32_t> words_;
  std::vector<int32_t> offsets_;
};

}  // namespace bench
