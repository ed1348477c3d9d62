// The input sets of a case on logits, and the plain loop that winners are checked against.
#pragma once

#include <numeric>

#include "cpu/context.hpp"

namespace bench {

/// A value of modest size, cut to the precision of `T`.
template <class T>
T from_float(float value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<T>(value * (std::is_integral_v<T> ? 1e6F : 1));
  } else {
    constexpr int kMantissa = std::is_same_v<T, dk::Half>         ? 10
                              : std::is_same_v<T, dk::BFloat16>   ? 7
                              : std::is_same_v<T, dk::Float8E4M3> ? 3
                                                                  : 2;
    constexpr int kBias = (1 << (8 * sizeof(T) - kMantissa - 2)) - 1;
    const int cut = dk::detail::bit_cast<int>(std::abs(value)) >> (23 - kMantissa);
    const auto magnitude = static_cast<uint32_t>(std::max(cut - ((127 - kBias) << kMantissa), 0));
    return {static_cast<dk::BitsOf<T>>(magnitude | (value < 0 ? dk::FormatOf<T>::kSignBit : 0))};
  }
}

template <class T>
class LogitSets {
 public:
  LogitSets(Context& context, const CpuLogitsCase& input)
      : set_size(dk::detail::round_up<std::size_t>(input.rows * input.stride(), kCacheLine)),
        cycle(cycle_of(input, fitting_sets(context))),
        sets(fitting_sets(context) / cycle * cycle),
        input_(input),
        cells_(context.input.hold<T>(sets * set_size)),
        index_(input.rows),
        flags_(input.rows, 1) {
    randomise();
    std::ranges::iota(index_, 0);
    if (is_listed()) std::ranges::reverse(index_);
    if (input.extra == Extra::kShuffled) std::ranges::shuffle(index_, std::mt19937{});
    for (std::size_t i = 7; input.row_form == RowForm::kFlagged && i < input.rows; i += 8)
      flags_[i] = 0;
    for (std::size_t i = 0; input.row_form == RowForm::kTable && i < sets * input.rows; ++i)
      table_.push_back(row(i / input.rows, i % input.rows));
  }

  /// What a cell held at first.
  [[nodiscard]] T original(const T* cell) const {
    return sample()[static_cast<std::size_t>(cell - cells_) % kPeriod];
  }

  [[nodiscard]] T* cells(std::size_t set) const { return cells_ + set * set_size; }
  [[nodiscard]] T* row(std::size_t set, std::size_t position) const {
    return cells(set) + static_cast<std::size_t>(index_[position]) * input_.stride() +
           input_.skipped;
  }

  [[nodiscard]] bool is_active(std::size_t position) const { return flags_[position] != 0; }
  [[nodiscard]] std::size_t active_bytes() const {
    return std::accumulate(flags_.begin(), flags_.end(), std::size_t{0}) * input_.cols * sizeof(T);
  }

  [[nodiscard]] dk::RowMap map() const {
    if (!is_listed()) return {};
    const dk::RowMap listed{dk::Span{index_.data(), input_.rows}};
    if (input_.row_form == RowForm::kIndexed) return listed;
    return listed.where(dk::Span{flags_.data(), input_.rows});
  }

  [[nodiscard]] dk::Rows<T> view(std::size_t set) const {
    if (input_.row_form == RowForm::kTable)
      return {dk::Span{&table_[set * input_.rows], input_.rows}, input_.cols};
    return dk::Matrix{cells(set) + input_.skipped, input_.rows, input_.cols, input_.stride()}.at(
        map());
  }

  /// The first of the best allowed columns of a position, or -1.
  template <class Allowed>
  [[nodiscard]] int32_t winner(std::size_t set, std::size_t position, Allowed allowed) const {
    const T* logits = row(set, position);
    int32_t best = -1;
    uint32_t best_key = 0;
    for (std::size_t col = 0; is_active(position) && col < input_.cols; ++col) {
      const uint32_t key = dk::order_key(logits[col]);
      if (key <= best_key || !allowed(col)) continue;
      best = static_cast<int32_t>(col);
      best_key = key;
    }
    return best;
  }

  [[nodiscard]] Times time(const Context& context, const Columns& columns) const {
    randomise();
    return context.time(columns, set_size * sizeof(T), sets, cycle);
  }

  /// A plain read of all the logits, in which the targets are stated.
  [[nodiscard]] Call plain_read() const {
    return [this, bytes = active_bytes()](std::size_t set) { move_bytes(cells(set), bytes); };
  }

  std::size_t set_size;
  /// After so many sets the masks repeat. Results are checked up to there.
  std::size_t cycle;
  std::size_t sets;

 private:
  /// A prime, so that no two rows are alike.
  static constexpr std::size_t kPeriod = 1'000'003;

  static const std::vector<T>& sample() {
    static const std::vector<T> values = [] {
      std::mt19937 random;
      std::normal_distribution<float> normal;
      std::vector<T> drawn(kPeriod);
      for (T& value : drawn) value = from_float<T>(normal(random));
      return drawn;
    }();
    return values;
  }

  /// Real masks differ, so a cycle deals each of them if it can.
  static std::size_t cycle_of(const LogitsCase& input, std::size_t most) {
    if (!input.has_masks() || input.mask >= MaskKind::kEmpty) return 1;
    return std::min(dk::detail::ceil_div(example::kJsonMasks, input.rows), most);
  }

  [[nodiscard]] std::size_t fitting_sets(const Context& context) const {
    return std::max<std::size_t>(context.cold_bytes / sizeof(T) / set_size, 1);
  }

  /// Writes every set afresh, which leaves the first ones out of the caches.
  void randomise() const {
    for (std::size_t i = 0; i < sets * set_size; i += kPeriod)
      std::copy_n(sample().data(), std::min(kPeriod, sets * set_size - i), cells_ + i);
  }

  [[nodiscard]] bool is_listed() const {
    return input_.row_form == RowForm::kIndexed || input_.row_form == RowForm::kFlagged;
  }

  LogitsCase input_;
  T* cells_;
  std::vector<int32_t> index_;
  std::vector<uint8_t> flags_;
  std::vector<T*> table_;
};

/// Calls `measure` with a value of one of the three types of logits.
template <class Measure>
Measured with_dtype(Dtype dtype, Measure measure) {
  if (dtype == Dtype::kFp32) return measure(float{});
  return dtype == Dtype::kFp16 ? measure(dk::Half{}) : measure(dk::BFloat16{});
}

}  // namespace bench
