// The inputs that the benchmarks measure. Every program draws the same cases from a seed.
#pragma once

#include <vector>

#include "common/masks.hpp"
#include "common/report.hpp"

namespace bench {

enum class Operation : uint8_t {
  kArgmax,
  kSelect,
  kFill,
  kGather,
  kVerify,
  kPopcount,
  kPack,
  kRoute
};
inline constexpr std::array kOperationNames{"argmax",      "select_tokens", "masked_fill",
                                            "gather_rows", "verify_draft",  "vertical_popcount",
                                            "pack_bits",   "route_tokens"};

inline const char* name_of(Operation operation) {
  return kOperationNames[static_cast<std::size_t>(operation)];
}

/// The last three are for argmax only.
enum class Dtype : uint8_t { kFp32, kFp16, kBf16, kInt32, kFp8E4M3, kFp8E5M2 };

std::size_t bytes_of(Dtype dtype);

/// How positions name the rows of the logits. Position `i` always has mask `i`.
enum class RowForm : uint8_t {
  kDirect,
  /// A list of the rows in reverse order.
  kIndexed,
  /// The same list, with a flag that makes every eighth position inactive.
  kFlagged,
  /// A pointer to each row, in order.
  kTable
};

enum class ColumnForm : uint8_t {
  kPlain,
  /// gather_rows writes fp32.
  kWidened,
  /// The columns are the tokens from `first_token` up.
  kShard,
  /// The columns are a random subset of the tokens in ascending order, as in a draft model.
  kTokenMap
};

struct LogitsCase {
  Operation operation;
  Dtype dtype;
  std::size_t rows;
  std::size_t cols;
  MaskKind mask = MaskKind::kReal;
  RowForm row_form = RowForm::kDirect;
  /// The rows are a slice of a matrix with this many more columns before and after them.
  std::size_t skipped = 0;
  std::size_t padding = 0;
  ColumnForm column_form = ColumnForm::kPlain;
  /// The width of the masks.
  std::size_t tokens = cols;
  std::size_t first_token = 0;
  /// For verify_draft, where `rows` is a multiple of one more than this.
  std::size_t drafts = 0;

  [[nodiscard]] std::size_t stride() const { return skipped + cols + padding; }
  [[nodiscard]] bool has_masks() const {
    return operation != Operation::kArgmax && operation != Operation::kGather;
  }
};

struct ExpertsCase {
  Operation operation;
  std::size_t tokens;
  std::size_t experts;
  std::size_t top = 8;
  bool row_major = false;
  /// 0 for no partials.
  std::size_t rows_per_tile = 32;
  bool tile_major = false;
  /// 2, 4 or 8.
  std::size_t id_bytes = 4;
  /// What route_tokens pads each run to.
  std::size_t block = 1;
};

struct Cases {
  std::vector<LogitsCase> logits;
  std::vector<ExpertsCase> experts;
};

/// The cases of docs/performance.md.
Cases published_cases();

/// `count` cases for each operation, drawn from the shapes that engines use and those between. An
/// operation's first cases do not depend on `count`. Rows are cut to keep a case within
/// `max_bytes`.
Cases random_cases(unsigned seed, int count, std::size_t max_bytes);

/// A result that describes its case, and has no measurements yet.
Result result_for(const LogitsCase& input);
Result result_for(const ExpertsCase& input);

}  // namespace bench
