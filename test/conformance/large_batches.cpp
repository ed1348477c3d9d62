// The ways of working that only a call with many rows for its device takes.
#include "harness/examples.hpp"

namespace decodekit::test {
namespace {

/// The smallest emulated devices have a processor or two, and the largest real ones 150.
int64_t processors() { return backend().supports(Feature::kLargeCases) ? 150 : 2; }

TEST_CASE("token maps over many rows match the oracle", "[large_batches][sweep]") {
  require(Feature::kTokenMap);
  sweep(backend().supports(Feature::kLargeCases) ? 4 : 16, [](Random& random) {
    const SelectCase select = random.mapped_case(26'000 * processors());
    run(select);
    run(FillCase{select, *select.mask, select.vocabulary, {}});
  });
}

/// Many rows under a token map that sends each column to the token of its own number.
SelectCase mapped_to_itself(int64_t first_column, int64_t mask_words) {
  constexpr int64_t kCols = 1200;
  Random random{5};
  const int64_t rows = 26'000 * processors() / kCols;
  auto call = on_logits<SelectCase>(Type::kBf16, random.logits(Type::kBf16, rows, kCols),
                                    random.words(rows, mask_words));
  call.vocabulary.first_column = first_column;
  call.vocabulary.token_map = Integers{repeated(first_column + kCols, 0)};
  return call;
}

TEST_CASE("a shard of many rows ignores a fault in the token map before it", "[large_batches]") {
  require(Feature::kTokenMap);
  SelectCase call = mapped_to_itself(40, 39);
  at(call.vocabulary.token_map->values, 39) = -100;
  CHECK(run(call).faults == kNoFault);
}

TEST_CASE("many rows under a token map may have masks of no words", "[large_batches]") {
  require(Feature::kTokenMap);
  SelectCase call = mapped_to_itself(0, 0);
  call.vocabulary.rest = GENERATE(Rest::kKeep, Rest::kBan);
  run(call);
}

TEST_CASE("verify_draft takes a token map over many rows", "[large_batches][verify_draft]") {
  require(Feature::kVerifyDraft);
  SelectCase target = Random{2}.mapped_case(26'000 * processors());
  target.tokens = {};
  // With a request per row, every row's token shows.
  const int64_t rows = oracle::positions(target.logits);
  run(VerifyCase{target, {counting(rows + 1)}, Table{rows, 1}, 2, 8, 4, {}});
}

TEST_CASE("a token map serves more rows than the scratch memory has masks for",
          "[large_batches][large]") {
  require(Feature::kLargeCases);
  // The positions share a few rows, which keeps the case small.
  Random random{3};
  auto call = on_logits<SelectCase>(Type::kBf16, random.logits(Type::kBf16, 3, 32'000),
                                    random.words(7, 2001));
  const auto turns = [](int64_t rows) {
    return Integers{tabulate(1, 2200, [&](int64_t /*row*/, int64_t i) { return i % rows; }).cells};
  };
  call.logits.map.index = turns(3);
  call.mask->map.index = turns(7);
  call.vocabulary.token_map = Integers{counting(32'000)};
  run(call);
}

TEST_CASE("select_tokens reads many rows of any width", "[large_batches][sweep]") {
  sweep(2, [](Random& random) {
    for (const auto& [rows, cols] : {std::pair{9, 3000}, {9, 8192}, {4, 24'000}, {1, 170'000}}) {
      const Type type = random.logit_type();
      const int64_t positions = rows * processors();
      SelectCase call{{type, 0, random.rows_case(random.logits(type, 3, cols), positions, true)},
                      {},
                      {},
                      {},
                      {}};
      call.mask = random.rows_case(random.words(9, (cols + 31) / 32), positions, true);
      run(call);
    }
  });
}

TEST_CASE("argmax reads many short rows", "[large_batches][argmax]") {
  const Type type = GENERATE(Type::kFp32, Type::kBf16);
  const int64_t cols = GENERATE(75, 140, 700);
  run(on_logits<ArgmaxCase>(type, Random{4}.logits(type, 1'100'000 / cols, cols)));
}

}  // namespace
}  // namespace decodekit::test
