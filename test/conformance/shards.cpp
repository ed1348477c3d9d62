// Vocabulary shards: select_tokens for keys, a maximum over the shards, and tokens_from_keys.
#include <algorithm>

#include "decodekit/ops/select_tokens.hpp"
#include "harness/arguments.hpp"
#include "harness/examples.hpp"

namespace decodekit::test {
namespace {

/// The columns from `first` up to `end` of a call, followed by padding that would win.
SelectCase shard_of(const SelectCase& whole, int64_t first, int64_t end, int64_t padding) {
  const Table& cells = whole.logits.cells;
  const int64_t nan = bits_of(whole.type, kNan);
  SelectCase shard = whole;
  shard.logits.cells = tabulate(cells.rows, end - first + padding, [&](int64_t row, int64_t col) {
    return first + col < end ? cells(row, first + col) : nan;
  });
  shard.vocabulary.first_column += first;
  if (padding > 0) shard.vocabulary.valid_columns = end - first;
  return shard;
}

void expect_tokens(const List& keys, const SelectCase& call, const List& expected,
                   uint32_t faults = kNoFault) {
  Trial trial;
  const Span span = trial.input("keys", keys, 8).span<const int64_t>();
  trial.expect_success(tokens_from_keys(trial.queue, span, tokens(trial, call.tokens, expected),
                                        vocabulary(trial, call.vocabulary)),
                       faults);
}

/// Requires that cutting a call at ascending `cuts` changes no token.
void check_split(const SelectCase& whole, const List& cuts, int64_t padding) {
  CAPTURE(cuts, padding);
  List best = repeated(oracle::positions(whole.logits), INT64_MIN);
  int64_t first = 0;
  for (const int64_t end : joined(cuts, {whole.logits.cells.cols})) {
    const List keys = shard_keys(shard_of(whole, first, end, padding));
    for (int64_t i = 0; i < size_of(keys); ++i) at(best, i) = std::max(at(best, i), at(keys, i));
    first = end;
  }
  expect_tokens(best, whole, oracle::result_of(whole).tokens);
}

TEST_CASE("every way of splitting a small vocabulary gives the unsplit result", "[shards]") {
  const Type type = DECODEKIT_EACH_LOGIT_TYPE();
  constexpr int64_t kCols = 7;
  Random random{7};
  auto whole = on_logits<SelectCase>(type, random.logits(type, 24, kCols), random.words(24, 2));
  // The columns straddle two words of the mask.
  whole.vocabulary.first_column = 29;
  for (int64_t choice = 0; choice < 1 << (kCols - 1); ++choice) {
    List cuts;
    for (int64_t cut = 1; cut < kCols; ++cut) {
      if ((choice >> (cut - 1) & 1) != 0) cuts.push_back(cut);
    }
    check_split(whole, cuts, choice % 3);
  }
}

TEST_CASE("shards give the unsplit result on a sweep", "[shards][sweep]") {
  sweep(150, [](Random& random) {
    SelectCase whole = random.select_case();
    whole.vocabulary.valid_columns.reset();
    if (backend().supports(Feature::kTransform) && random.one_in(4)) whole.flip_period = 3;
    const auto cut = [&](auto...) { return random.between(0, whole.logits.cells.cols); };
    List cuts = tabulate(1, random.between(0, 4), cut).cells;
    std::ranges::sort(cuts);
    check_split(whole, cuts, random.pick({0, 0, 5}));
  });
}

TEST_CASE("eight shards of 151,936 tokens tie for the lowest index", "[shards]") {
  constexpr int64_t kCols = 151'936;
  constexpr int64_t kShard = kCols / 8;
  auto whole = on_logits<SelectCase>(Type::kBf16, with_peaks(Type::kBf16, kCols, {7 * kShard}),
                                     Table{1, kCols / 32, kAllOnes});
  whole.logits.cells(0, 3 * kShard) = whole.logits.cells(0, 7 * kShard);
  CHECK(run(whole).tokens == List{3 * kShard});
  check_split(whole, tabulate(1, 7, [](int64_t, int64_t i) { return (i + 1) * kShard; }).cells, 0);
}

TEST_CASE("a key past the token map is a fault", "[shards][faults]") {
  require(Feature::kTokenMap);
  auto call = on_logits<SelectCase>(Type::kFp32, with_peaks(Type::kFp32, 4, {1, 3}));
  const List keys = shard_keys(call);
  call.vocabulary.token_map = Integers{{10, 10, 10}};
  expect_tokens(keys, call, {11, -1}, kTokenMapFault);
}

}  // namespace
}  // namespace decodekit::test
