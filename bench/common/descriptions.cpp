// Cases in words for a reader, and as JSON for the program that repeats them in PyTorch.
#include <format>

#include "common/cases.hpp"

namespace bench {
namespace {

constexpr std::array kDtypes{"fp32", "fp16", "bf16", "int32", "e4m3", "e5m2"};
constexpr std::array kRowForms{"direct", "indexed", "flagged", "table"};
constexpr std::array kColumnForms{"plain", "widened", "shard", "token map"};

const char* name_in(const auto& names, auto value) { return names[std::to_underlying(value)]; }

std::string describe(const LogitsCase& input) {
  std::string text = std::format("{} {}x{}", name_in(kDtypes, input.dtype), input.rows, input.cols);
  if (input.skipped != 0) text += std::format(" from {}", input.skipped);
  if (input.padding != 0) text += ", padded";
  if (input.has_masks()) text += std::format(", {}", name_of(input.mask));
  if (input.row_form != RowForm::kDirect)
    text += std::format(", {}", name_in(kRowForms, input.row_form));
  if (input.column_form != ColumnForm::kPlain)
    text += std::format(", {}", name_in(kColumnForms, input.column_form));
  if (input.column_form == ColumnForm::kTokenMap) text += std::format(" to {}", input.tokens);
  if (input.drafts != 0) text += std::format(", {} drafts", input.drafts);
  return text;
}

std::string describe(const ExpertsCase& input) {
  std::string text = std::format("{}x{}", input.tokens, input.experts);
  if (input.operation != Operation::kPopcount)
    text += std::format(", top {}, int{}", input.top, 8 * input.id_bytes);
  if (input.operation == Operation::kRoute)
    return input.block == 1 ? text : std::format("{}, blocks of {}", text, input.block);
  text += input.row_major ? ", row-major" : ", column-major";
  if (input.operation == Operation::kPack) return text;
  if (input.rows_per_tile == 0) return text + ", totals";
  return std::format("{}, tiles of {}{}", text, input.rows_per_tile,
                     input.tile_major ? ", tile-major" : "");
}

std::string json(const char* text) { return std::format("{:?}", text); }
std::string json(std::integral auto value) { return std::format("{}", value); }

}  // namespace

Result result_for(const LogitsCase& input) {
  Result result{name_of(input.operation), describe(input), {}};
  result.fields = {{"dtype", json(name_in(kDtypes, input.dtype))},
                   {"rows", json(input.rows)},
                   {"cols", json(input.cols)},
                   {"mask", json(name_of(input.mask))},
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
