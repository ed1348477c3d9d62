// Seeded cases for the sweeps. They favour what breaks kernels: ties, special values, peaks in the
// first and last columns, and rows that are not aligned.
#pragma once

#include <functional>

#include "harness/cases.hpp"

namespace decodekit::test {

/// Gives the same numbers with every standard library.
class Random {
 public:
  explicit Random(int64_t seed) : state_(static_cast<uint64_t>(seed)) {}

  uint64_t next();
  int64_t word() { return static_cast<uint32_t>(next()); }
  /// From `low` to `high`, both included.
  int64_t between(int64_t low, int64_t high);
  /// The same, with each order of magnitude about as likely as another.
  int64_t size(int64_t low, int64_t high);
  bool one_in(int64_t times) { return between(1, times) == 1; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[next() % choices.size()];
  }

  /// The numbers below `count`, in any order.
  List shuffled(int64_t count);

  int integer_bytes() { return pick({4, 8}); }
  int tile();
  Type logit_type() { return pick({Type::kFp32, Type::kFp16, Type::kBf16}); }
  Placement placement();
  TokensCase tokens();
  /// Now and then a count for `rows`, which may lie outside them.
  std::optional<Integers> count(int64_t rows);

  Table logits(Type type, int64_t rows, int64_t cols);
  /// Rows of bits, each with a density of its own.
  Table words(int64_t rows, int64_t cols);

  /// Any way to name `positions` of the rows.
  RowsCase rows_case(Table cells, int64_t positions, bool may_repeat);
  /// Logits of any shape, with a map that names no row twice.
  LogitsCase logits_case(Type type);
  /// A vocabulary for logits of `cols` columns, and a mask that suits both.
  std::pair<RowsCase, VocabularyCase> mask_case(int64_t positions, int64_t cols);
  SelectCase select_case();
  /// At least `cells` logits, whose token map is dense or sparse, and ascends or does not.
  SelectCase mapped_case(int64_t cells);
  BitsCase bits_case(int64_t rows, int64_t cols);

 private:
  int64_t special_value(Type type);
  MapCase map(int64_t positions, int64_t rows, bool may_repeat);
  VocabularyCase vocabulary(int64_t cols);

  uint64_t state_;
};

/// Calls `test` with one seed after another: for the backend's share of `cases`, or
/// DECODEKIT_TEST_CASES times.
void sweep(int64_t cases, const std::function<void(Random&)>& test);

}  // namespace decodekit::test
