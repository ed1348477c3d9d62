#include "common/cases.hpp"

namespace bench {
namespace {

constexpr std::size_t kVocab = example::kJsonVocab;

void add_published_logits(std::vector<LogitsCase>& cases, Operation operation) {
  const auto add = [&](MaskKind mask) {
    for (std::size_t rows : {1U, 8U, 64U, 256U, 1024U})
      cases.push_back({operation, Dtype::kBf16, rows, kVocab, mask});
  };
  add(MaskKind::kReal);
  if (operation != Operation::kArgmax) add(MaskKind::kHalf);
  if (operation == Operation::kSelect) {
    for (MaskKind mask : {MaskKind::kNearlyEmpty, MaskKind::kNearlyFull, MaskKind::kFull})
      add(mask);
  }
  for (std::size_t cols : {50'272U, 50'257U})
    cases.push_back({operation, Dtype::kBf16, 256, cols, MaskKind::kHalf});
}

class Dice {
 public:
  Dice(unsigned seed, Operation operation) {
    std::seed_seq seeds{seed, static_cast<unsigned>(operation)};
    random_.seed(seeds);
  }

  std::size_t below(std::size_t limit) { return random_() % limit; }
  bool one_in(unsigned times) { return below(times) == 0; }

  template <class T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  /// Each order of magnitude is as likely as the next.
  std::size_t between(double low, double high) {
    const double share = static_cast<double>(random_()) / std::mt19937::max();
    return static_cast<std::size_t>(std::round(low * std::pow(high / low, share)));
  }

 private:
  std::mt19937 random_;
};

void draw_columns(Dice& dice, LogitsCase& input) {
  input.cols = input.tokens = dice.one_in(4) ? dice.between(4000, 262'144)
                                             : dice.among({32'000U, 50'257U, 128'256U, 129'280U,
                                                           151'936U, 163'840U, 201'088U, 262'144U});
  if (input.has_masks() && dice.one_in(6)) {
    input.column_form = ColumnForm::kTokenMap;
    input.cols /= dice.among({2U, 4U, 8U});
  } else if (input.operation != Operation::kVerify && dice.one_in(4)) {
    input.cols /= 8;
    if (input.has_masks()) {
      input.column_form = ColumnForm::kShard;
      input.first_token = dice.below(8) * input.cols;
    }
  }
  if (input.operation == Operation::kGather && bytes_of(input.dtype) == 2 && dice.one_in(3))
    input.column_form = ColumnForm::kWidened;
}

LogitsCase random_logits_case(Dice& dice, Operation operation, std::size_t max_bytes) {
  LogitsCase input{operation, dice.among({Dtype::kFp32, Dtype::kFp16, Dtype::kBf16}),
                   dice.between(1, 4096), 0};
  if (operation == Operation::kArgmax && dice.one_in(5))
    input.dtype = dice.among({Dtype::kInt32, Dtype::kFp8E4M3, Dtype::kFp8E5M2});
  draw_columns(dice, input);
  if (operation == Operation::kArgmax && dice.one_in(3)) {
    input.rows = dice.between(1000, 262'144);
    input.cols = dice.one_in(2) ? dice.between(8, 1024) : dice.among({8U, 64U, 128U, 256U, 1024U});
  }
  if (dice.one_in(4)) input.skipped = dice.between(1, 16);
  if (dice.one_in(4) && input.cols > 1024) input.padding = (0 - input.stride() - 1) % 128 + 1;
  input.mask = dice.among({MaskKind::kReal, MaskKind::kEmpty, MaskKind::kHalf, MaskKind::kFull});
  if (dice.one_in(2))
    input.row_form = dice.among({RowForm::kIndexed, RowForm::kFlagged, RowForm::kTable});

  if (operation == Operation::kVerify) input.drafts = dice.between(1, 16);
  const std::size_t group = input.drafts + 1;
  const std::size_t fitting = max_bytes / (input.stride() * bytes_of(input.dtype));
  input.rows = std::max<std::size_t>(std::min(input.rows, fitting) / group, 1) * group;
  return input;
}

ExpertsCase random_experts_case(Dice& dice, Operation operation) {
  return {operation,
          dice.between(1, operation == Operation::kPopcount ? 1 << 21 : 1 << 16),
          dice.one_in(2) ? dice.between(8, 1500) : dice.among({8U, 64U, 128U, 256U, 384U, 512U}),
          1 + dice.below(8),
          dice.one_in(2),
          dice.among({0U, 0U, 32U, 32U, 16U, 64U, 100U, 1024U}),
          dice.one_in(3),
          dice.among({2U, 4U, 4U, 8U}),
          dice.among({1U, 1U, 16U, 128U})};
}

}  // namespace

std::size_t bytes_of(Dtype dtype) {
  constexpr std::array<std::size_t, 6> kBytes{4, 2, 2, 4, 1, 1};
  return kBytes[static_cast<std::size_t>(dtype)];
}

Cases published_cases() {
  Cases cases;
  for (Operation operation : {Operation::kArgmax, Operation::kSelect, Operation::kFill}) {
    add_published_logits(cases.logits, operation);
  }
  for (std::size_t rows : {1U, 8U, 64U, 256U}) {
    cases.logits.push_back(
        {Operation::kGather, Dtype::kFp32, rows, 129'280, {}, RowForm::kFlagged});
  }
  cases.logits.push_back(
      {Operation::kGather, Dtype::kFp32, 256, 129'280, {}, RowForm::kFlagged, 1});

  for (Operation operation : {Operation::kPopcount, Operation::kPack}) {
    for (bool row_major : {false, true}) {
      for (std::size_t tokens : {128U, 1024U, 8192U, 65'536U, 1U << 20}) {
        cases.experts.push_back({operation, tokens, tokens > 8192 ? 256U : 128U, 8, row_major});
      }
    }
  }
  for (std::size_t top : {4U, 8U}) {
    for (std::size_t tokens : {1U, 32U, 256U, 512U, 1024U, 2048U, 8192U}) {
      cases.experts.push_back({Operation::kRoute, tokens, 32 * top, top});
    }
  }
  return cases;
}

Cases random_cases(unsigned seed, int count, std::size_t max_bytes) {
  Cases cases;
  for (std::size_t number = 0; number < kOperationNames.size(); ++number) {
    const auto operation = static_cast<Operation>(number);
    Dice dice{seed, operation};
    for (int i = 0; i < count; ++i) {
      if (operation < Operation::kPopcount) {
        cases.logits.push_back(random_logits_case(dice, operation, max_bytes));
      } else {
        cases.experts.push_back(random_experts_case(dice, operation));
      }
    }
  }
  return cases;
}

}  // namespace bench
