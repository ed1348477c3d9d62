// The masks of a case on logits, and the vocabulary of its form.
#pragma once

#include "cuda/logits.cuh"

namespace bench {

class MaskSets {
 public:
  /// What the masks say of the columns of the logits.
  struct Columns {
    const uint32_t* masks;
    std::size_t words;
    std::size_t cols;
    std::size_t first_token;
    /// Null without a token map.
    const int64_t* offsets;

    [[nodiscard]] __device__ std::size_t token_of(std::size_t col) const {
      return col + (offsets != nullptr ? static_cast<std::size_t>(offsets[col]) : first_token);
    }

    [[nodiscard]] __device__ bool allows(std::size_t position, std::size_t col) const {
      return (masks[position * words + token_of(col) / 32] >> token_of(col) % 32 & 1) != 0;
    }

    /// `cols` if no column stands for the token.
    [[nodiscard]] __device__ std::size_t column_of(std::size_t token) const {
      std::size_t col = 0;
      for (std::size_t step = std::size_t{1} << 20; offsets != nullptr && step > 0; step /= 2)
        col += col + step < cols && token_of(col + step) <= token ? step : 0;
      if (offsets == nullptr) col = token - first_token;
      return col < cols && token_of(col) == token ? col : cols;
    }
  };

  explicit MaskSets(const LogitsCase& input)
      : input_(input),
        words_((input.tokens + 31) / 32),
        sets_(std::max(cold_sets(input.rows * input.cols * bytes_of(input.dtype)),
                       cold_sets(2 * input.rows * words_read() * 4))),
        masks_(sets_ * input.rows * words_),
        offsets_(input.column_form == ColumnForm::kTokenMap
                     ? make_token_map(input.cols, input.tokens)
                     : std::vector<int64_t>{}) {
    deal();
  }

  /// Enough to keep the masks cold even where a call touches nothing else.
  [[nodiscard]] std::size_t sets() const { return sets_; }

  [[nodiscard]] dk::Bitmask view(std::size_t set) const {
    return {masks_.data() + set * input_.rows * words_, input_.rows, words_};
  }

  [[nodiscard]] dk::Vocabulary vocabulary() const {
    if (has_map()) return dk::Vocabulary{}.with_token_map(offsets_.span());
    return dk::Vocabulary{}.shard(input_.first_token);
  }

  [[nodiscard]] Columns columns() const {
    return {masks_.data(), words_, input_.cols, input_.first_token,
            has_map() ? offsets_.data() : nullptr};
  }

  /// What a call must read of the masks and the token map.
  [[nodiscard]] std::size_t bytes(const Positions& positions) const {
    return positions.active() * words_read() * 4 + (has_map() ? input_.cols * 8 : 0);
  }

  /// The share of the runs of 32 columns in which some column is allowed, or in which one is
  /// banned.
  [[nodiscard]] double share_with(bool allowed) const {
    const std::size_t runs = (input_.cols + 31) / 32;
    const auto has_one = [=, mask = columns()] __device__(std::size_t i) {
      for (std::size_t col = i % runs * 32; col < i % runs * 32 + 32 && col < mask.cols; ++col) {
        if (mask.allows(i / runs, col) == allowed) return true;
      }
      return false;
    };
    return count_if(distinct_rows() * runs, has_one) / static_cast<double>(distinct_rows() * runs);
  }

  void deal() const {
    const Array<uint32_t> deck{make_masks(input_.mask, distinct_rows(), words_)};
    for_each(sets_ * input_.rows * words_,
             [to = masks_.data(), from = deck.data(), size = distinct_rows() * words_] __device__(
                 std::size_t i) { to[i] = from[i % size]; });
  }

 private:
  [[nodiscard]] bool has_map() const { return input_.column_form == ColumnForm::kTokenMap; }
  [[nodiscard]] std::size_t words_read() const {
    return has_map() ? words_ : (input_.cols + 31) / 32;
  }
  [[nodiscard]] std::size_t distinct_rows() const {
    return std::min(sets_ * input_.rows, 8 * example::kJsonMasks);
  }

  LogitsCase input_;
  std::size_t words_;
  std::size_t sets_;
  Array<uint32_t> masks_;
  Array<int64_t> offsets_;
};

}  // namespace bench
