// The input sets of a case on logits.
#pragma once

#include <numeric>

#include "cuda/for_each.cuh"

namespace bench {

/// The logit at any place of the input, roughly normal. Checks work it out again.
template <class T>
__device__ T logit_at(std::size_t place) {
  uint64_t mixed = (place + 1) * 0x9E3779B97F4A7C15;
  mixed = (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9 >> 16;
  const auto sum = static_cast<float>((mixed & 0xFFFF) + (mixed >> 16 & 0xFFFF) + (mixed >> 32));
  return static_cast<T>(std::is_integral_v<T> ? sum : sum / 16384 - 6);
}

/// Where the checks find each position's row in set 0.
struct Positions {
  std::size_t count;
  std::size_t cols;
  std::size_t skipped;
  std::size_t stride;
  RowForm form;

  [[nodiscard]] __host__ __device__ bool is_active(std::size_t position) const {
    return form != RowForm::kFlagged || position % 8 != 7;
  }

  [[nodiscard]] __host__ __device__ bool has_index() const {
    return form == RowForm::kIndexed || form == RowForm::kFlagged;
  }

  [[nodiscard]] __device__ std::size_t place(std::size_t position, std::size_t col) const {
    return (has_index() ? count - 1 - position : position) * stride + skipped + col;
  }

  [[nodiscard]] std::size_t active() const {
    return form == RowForm::kFlagged ? count - count / 8 : count;
  }
};

template <class T>
class LogitSets {
 public:
  explicit LogitSets(const LogitsCase& input)
      : positions{input.rows, input.cols, input.skipped, input.stride(), input.row_form},
        sets(cold_sets(input.rows * input.cols * sizeof(T))),
        set_size_(dk::detail::round_up(input.rows * input.stride(), kAllocationAlignment)),
        cells_(sets * set_size_),
        index_(reversed()),
        flags_(flags()),
        table_(row_pointers()) {
    randomise();
  }

  /// The size of the active rows.
  [[nodiscard]] std::size_t bytes() const {
    return positions.active() * positions.cols * sizeof(T);
  }

  [[nodiscard]] T* cells() const { return cells_.data(); }

  /// Here and below, the sets repeat.
  [[nodiscard]] T* first_cell(std::size_t set) const {
    return cells() + set % sets * set_size_ + positions.skipped;
  }

  [[nodiscard]] dk::RowMap map() const {
    const dk::RowMap listed = positions.has_index() ? dk::RowMap{index_.span()} : dk::RowMap{};
    return positions.form == RowForm::kFlagged ? listed.where(flags_.span()) : listed;
  }

  [[nodiscard]] dk::Rows<T> view(std::size_t set) const {
    const std::size_t rows = positions.count;
    if (positions.form == RowForm::kTable)
      return {dk::Span{table_.data() + set % sets * rows, rows}, positions.cols};
    return dk::Matrix{first_cell(set), rows, positions.cols, positions.stride}.at(map());
  }

  void randomise() const {
    for_each(sets * set_size_,
             [cells = cells()] __device__(std::size_t i) { cells[i] = logit_at<T>(i); });
  }

  Positions positions;
  std::size_t sets;

 private:
  static constexpr std::size_t kAllocationAlignment = 256;

  [[nodiscard]] std::vector<int64_t> reversed() const {
    std::vector<int64_t> index(positions.count);
    std::iota(index.rbegin(), index.rend(), 0);
    return index;
  }

  [[nodiscard]] std::vector<uint8_t> flags() const {
    std::vector<uint8_t> active(positions.count);
    for (std::size_t i = 0; i < active.size(); ++i) active[i] = positions.is_active(i) ? 1 : 0;
    return active;
  }

  [[nodiscard]] std::vector<T*> row_pointers() const {
    const std::size_t rows = positions.count;
    std::vector<T*> pointers(positions.form == RowForm::kTable ? sets * rows : 0);
    for (std::size_t i = 0; i < pointers.size(); ++i)
      pointers[i] = first_cell(i / rows) + i % rows * positions.stride;
    return pointers;
  }

  std::size_t set_size_;
  Array<T> cells_;
  Array<int64_t> index_;
  Array<uint8_t> flags_;
  Array<T*> table_;
};

/// What a call without masks allows, in the form of MaskSets::Columns.
struct AllColumns {
  [[nodiscard]] __device__ bool allows(std::size_t /*position*/, std::size_t /*col*/) const {
    return true;
  }
  [[nodiscard]] __device__ std::size_t column_of(std::size_t token) const { return token; }
};

/// Checks the winners of set 0: each is allowed, and no allowed column beats it.
template <class T, class Columns>
void check_winners(const LogitSets<T>& logits, const int64_t* tokens, Columns columns) {
  const Positions at = logits.positions;
  check_each(at.count * at.cols, [=, cells = logits.cells()] __device__(std::size_t i) {
    const std::size_t position = i / at.cols;
    const std::size_t col = i % at.cols;
    if (!at.is_active(position)) return tokens[position] == -1;
    if (tokens[position] < 0) return !columns.allows(position, col);
    const std::size_t winner = columns.column_of(static_cast<std::size_t>(tokens[position]));
    if (winner >= at.cols || !columns.allows(position, winner)) return false;
    const auto value = static_cast<float>(cells[at.place(position, col)]);
    const auto best = static_cast<float>(cells[at.place(position, winner)]);
    return !columns.allows(position, col) || value < best || (value == best && col >= winner);
  });
}

/// Calls `measure` with a value of a floating-point type of logits.
template <class Measure>
void with_dtype(Dtype dtype, Measure measure) {
  if (dtype == Dtype::kFp32) return measure(float{});
  return dtype == Dtype::kFp16 ? measure(__half{}) : measure(__nv_bfloat16{});
}

}  // namespace bench
