// Cases in words for a reader, and as JSON for the program that repeats them in PyTorch.
#include "common/cases.hpp"

namespace bench {
namespace {

using std::to_string;

constexpr std::array kDtypes{"fp32", "fp16", "bf16", "int32", "e4m3", "e5m2"};
constexpr std::array kRowForms{"direct", "indexed", "flagged", "table"};
constexpr std::array kColumnForms{"plain", "widened", "shard", "token map"};

template <class Names, class Enum>
std::string name_in(const Names& names, Enum value) {
  return names[static_cast<std::size_t>(value)];
}

std::string shape(std::size_t rows, std::size_t cols) {
  return to_string(rows) + "x" + to_string(cols);
}

std::string describe(const LogitsCase& input) {
  std::string text = name_in(kDtypes, input.dtype) + " " + shape(input.rows, input.cols);
  if (input.skipped != 0) text += " from " + to_string(input.skipped);
  if (input.padding != 0) text += ", padded";
  if (input.has_masks()) text += std::string{", "} + name_of(input.mask);
  if (input.row_form != RowForm::kDirect) text += ", " + name_in(kRowForms, input.row_form);
  if (input.column_form != ColumnForm::kPlain)
    text += ", " + name_in(kColumnForms, input.column_form);
  if (input.column_form == ColumnForm::kTokenMap) text += " to " + to_string(input.tokens);
  if (input.drafts != 0) text += ", " + to_string(input.drafts) + " drafts";
  return text;
}

std::string describe(const ExpertsCase& input) {
  std::string text = shape(input.tokens, input.experts);
  if (input.operation != Operation::kPopcount)
    text += ", top " + to_string(input.top) + ", int" + to_string(8 * input.id_bytes);
  if (input.operation == Operation::kRoute)
    return text + (input.block == 1 ? "" : ", blocks of " + to_string(input.block));
  text += input.row_major ? ", row-major" : ", column-major";
  if (input.operation == Operation::kPack) return text;
  if (input.rows_per_tile == 0) return text + ", totals";
  return text + ", tiles of " + to_string(input.rows_per_tile) +
         (input.tile_major ? ", tile-major" : "");
}

std::string json(const std::string& text) { return '"' + text + '"'; }
std::string json(std::size_t number) { return to_string(number); }
std::string json(bool truth) { return truth ? "true" : "false"; }

}  // namespace

Result result_for(const LogitsCase& input) {
  Result result{name_of(input.operation), describe(input), {}};
  result.fields = {{"dtype", json(name_in(kDtypes, input.dtype))},
                   {"rows", json(input.rows)},
                   {"cols", json(input.cols)},
                   {"mask", json(std::string{name_of(input.mask)})},
                   {"row_form", json(name_in(kRowForms, input.row_form))},
                   {"skipped", json(input.skipped)},
                   {"padding", json(input.padding)},
                   {"column_form", json(name_in(kColumnForms, input.column_form))},
                   {"tokens", json(input.tokens)},
                   {"first_token", json(input.first_token)},
                   {"drafts", json(input.drafts)}};
  return result;
}

Result result_for(const ExpertsCase& input) {
  Result result{name_of(input.operation), describe(input), {}};
  result.fields = {{"tokens", json(input.tokens)},
                   {"experts", json(input.experts)},
                   {"top", json(input.top)},
                   {"row_major", json(input.row_major)},
                   {"rows_per_tile", json(input.rows_per_tile)},
                   {"tile_major", json(input.tile_major)},
                   {"id_bytes", json(input.id_bytes)},
                   {"block", json(input.block)}};
  return result;
}

}  // namespace bench
