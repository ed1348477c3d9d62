#include "cpu/cases.hpp"

namespace bench {
namespace {

constexpr std::size_t kVocab = example::kJsonVocab;

void add_logits(std::vector<CpuLogitsCase>& cases, Dtype dtype, std::size_t bytes) {
  const auto add = [&](Operation operation, std::size_t cols,
                       MaskKind mask = MaskKind::kReal) -> CpuLogitsCase& {
    return cases.emplace_back(
        LogitsCase{operation, dtype, bytes / bytes_of(dtype) / cols, cols, mask});
  };
  const auto shuffle = [](CpuLogitsCase& input) {
    input.row_form = RowForm::kIndexed;
    input.extra = Extra::kShuffled;
  };
  for (std::size_t cols : {kVocab, 50'257UL, 1024UL, 256UL, 60UL, 8UL})
    add(Operation::kArgmax, cols);
  if (bytes_of(dtype) == 1 || dtype == Dtype::kInt32) return;

  for (Operation operation : {Operation::kSelect, Operation::kFill}) {
    for (MaskKind mask :
         {MaskKind::kReal, MaskKind::kNearlyEmpty, MaskKind::kNearlyFull, MaskKind::kHalf})
      add(operation, kVocab, mask);
    add(operation, 50'257);
    add(operation, 64, MaskKind::kHalf);
    CpuLogitsCase& mapped = add(operation, kVocab / 4);
    mapped.column_form = ColumnForm::kTokenMap;
    mapped.tokens = kVocab;
  }
  CpuLogitsCase& shard = add(Operation::kSelect, kVocab - 3);
  shard.column_form = ColumnForm::kShard;
  shard.tokens = kVocab;
  shard.first_token = 3;
  add(Operation::kSelect, kVocab).extra = Extra::kTransform;
  shuffle(add(Operation::kFill, 1024, MaskKind::kHalf));

  for (std::size_t cols : {129'280U, 60U}) shuffle(add(Operation::kGather, cols));
  if (bytes_of(dtype) == 2) add(Operation::kGather, 129'280).column_form = ColumnForm::kWidened;
}

}  // namespace

CpuCases published_cpu_cases(std::size_t bytes) {
  CpuCases cases;
  for (Dtype dtype : {Dtype::kFp32, Dtype::kBf16, Dtype::kInt32, Dtype::kFp8E4M3})
    add_logits(cases.logits, dtype, bytes);
  std::ranges::stable_sort(cases.logits, {}, &LogitsCase::operation);

  for (bool row_major : {true, false}) {
    const auto add = [&](std::size_t experts, std::size_t rows_per_tile, bool tile_major) {
      cases.experts.push_back({Operation::kPopcount, bytes / 4 / ((experts + 31) / 32), experts, 8,
                               row_major, rows_per_tile, tile_major});
    };
    for (std::size_t experts : {8U, 160U, 256U, 1500U}) add(experts, 0, false);
    for (bool tile_major : {true, false}) add(256, 32, tile_major);
  }
  for (bool row_major : {true, false})
    cases.experts.push_back({Operation::kPack, 65'536, 256, 8, row_major});
  cases.experts.push_back({Operation::kRoute, 65'536, 256, 8});
  return cases;
}

}  // namespace bench
