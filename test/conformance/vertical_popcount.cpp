#include "decodekit/ops/vertical_popcount.hpp"

#include "harness/examples.hpp"

namespace decodekit::test {
namespace {

PopcountCase popcount_of(Table words, int64_t cols) {
  PopcountCase call;
  call.words = std::move(words);
  call.bits.cols = cols;
  return call;
}

/// Each column of words has a density of its own.
PopcountCase random_popcount(Random& random, int64_t rows, int64_t cols) {
  return popcount_of(transposed(random.words((cols + 31) / 32, rows)), cols);
}

TEST_CASE("vertical_popcount matches the oracle on a sweep", "[vertical_popcount][sweep]") {
  sweep(300, [](Random& random) {
    const int64_t cols = random.one_in(4) ? 128 * random.between(1, 3) : random.size(1, 1500);
    const int64_t rows = random.size(0, 16'000 / (cols / 32 + 1));
    PopcountCase call = random_popcount(random, rows, cols);
    call.tile = random.tile();
    call.bits = random.bits_case(rows, cols);
    if (random.one_in(4)) call.earlier_totals = counting(cols);
    if (!random.one_in(3)) {
      // Short tiles are slow to emulate, so they get at most a few hundred of them.
      call.rows_per_tile = random.one_in(2) ? 32 : random.size(rows / 200 + 1, rows + 2);
    }
    call.tile_major = random.one_in(2);
    call.out = random.placement();
    run(call);
  });
}

TEST_CASE("vertical_popcount gives counts per tile, not prefix sums", "[vertical_popcount]") {
  PopcountCase call = popcount_of(Table::of(1, {0b01, 0b11, 0b10, 0b11, 0xFFFFFFFD}), 2);
  call.rows_per_tile = 2;
  call.tile_major = GENERATE(false, true);
  const PopcountResult result = run_all_tiles(call);
  CHECK(result.totals == List{4, 3});
  CHECK(result.partials.cells == List{2, 1, 1, 1, 2, 0});
  call.earlier_totals = List{10, 20};
  CHECK(run_all_tiles(call).totals == List{14, 23});
}

TEST_CASE("vertical_popcount takes any positive tile height", "[vertical_popcount]") {
  Random random{3};
  PopcountCase call = random_popcount(random, 1000, 70);
  call.bits.layout = GENERATE(WordLayout::kRowMajor, WordLayout::kColumnMajor);
  call.rows_per_tile = GENERATE(as<int64_t>{}, 1, 31, 33, 128, 129, 999, 1000, 1001, INT64_MAX);
  run_all_tiles(call);
}

TEST_CASE("vertical_popcount counts tall matrices in both layouts", "[vertical_popcount][tall]") {
  Random random{4};
  PopcountCase call = random_popcount(random, 20'001, GENERATE(70, 128));
  call.bits.layout = GENERATE(WordLayout::kRowMajor, WordLayout::kColumnMajor);
  call.rows_per_tile = GENERATE(32, 100, 3000);
  call.tile_major = call.bits.cols == 70;
  run(call);
}

TEST_CASE("vertical_popcount matches the oracle on a sweep of large matrices",
          "[vertical_popcount][sweep][tall]") {
  // These are too large for the kernel of least latency, at least on a device of few processors.
  sweep(40, [](Random& random) {
    const int64_t cols = random.one_in(4) ? 256 : random.size(20, 1500);
    const int64_t rows = random.between(42'000, 60'000) / ((cols + 31) / 32);
    PopcountCase call = random_popcount(random, rows, cols);
    call.bits = random.bits_case(rows, cols);
    if (random.one_in(4)) call.earlier_totals = counting(cols);
    if (!random.one_in(6)) call.rows_per_tile = random.size(16, 3000);
    call.tile_major = random.one_in(3);
    call.out = random.placement();
    run(call);
  });
}

TEST_CASE("vertical_popcount streams wide rows for every height of tile",
          "[vertical_popcount][tall]") {
  Random random{8};
  PopcountCase call = random_popcount(random, 3072, 1000);
  call.bits.layout = WordLayout::kRowMajor;
  // With 32, every column of the partials starts on a sector.
  call.rows_per_tile = GENERATE(31, 32, 50, 128, 300, 700, 2000);
  call.tile_major = GENERATE(false, true);
  run(call);
}

TEST_CASE("vertical_popcount streams narrow rows of ones without overflow",
          "[vertical_popcount][tall]") {
  PopcountCase call = popcount_of(Table{140'000, 7, kAllOnes}, 200);
  call.bits.layout = WordLayout::kRowMajor;
  // The most that 8 bits are used for, and more than 16 bits hold.
  call.rows_per_tile = GENERATE(64, 66'000);
  CHECK(run(call).totals == repeated(200, 140'000));
}

TEST_CASE("vertical_popcount reads no gap that pads a row to a vector",
          "[vertical_popcount][tall]") {
  Random random{7};
  PopcountCase call = random_popcount(random, 20'001, 70);
  call.bits.placement.gap = 1;
  run(call);
}

TEST_CASE("vertical_popcount of no rows gives zeros", "[vertical_popcount]") {
  PopcountCase call = popcount_of(Table{0, 2}, 40);
  if (GENERATE(false, true)) call.rows_per_tile = 32;
  CHECK(run_all_tiles(call).totals == repeated(40, 0));
}

TEST_CASE("vertical_popcount ignores rows past the live count", "[vertical_popcount]") {
  PopcountCase call = popcount_of(transposed(joined(repeated(3, 1), repeated(97, kAllOnes))), 32);
  call.rows_per_tile = 32;
  call.bits.count = Integers{{3}};
  const PopcountResult result = run_all_tiles(call);
  CHECK(result.totals == joined({3}, repeated(31, 0)));
  CHECK(result.partials.row(0) == List{3, 0, 0, 0});
}

TEST_CASE("vertical_popcount clamps the live count", "[vertical_popcount]") {
  PopcountCase call = popcount_of(Table{100, 1, kAllOnes}, 1);
  call.bits.count = Integers{{(int64_t{1} << 32) + 1}, 8};
  CHECK(run(call).totals == List{100});
  call.bits.count = Integers{{-5}};
  CHECK(run(call).totals == List{0});
}

TEST_CASE("vertical_popcount needs no clearing, however often it runs", "[vertical_popcount]") {
  Trial trial{GENERATE(0, 1, 2, 3)};
  const BitMatrix bits{trial.input("bits", Table{4097, 1, kAllOnes}).data<uint32_t>(), 4097, 32};
  const Span totals = trial.output("totals", repeated(32, 4097), 4, {0, 0, 0xFF}).span<int32_t>();
  trial.expect_success(vertical_popcount(trial.queue, bits, totals));
  trial.expect_success(vertical_popcount(trial.queue, bits, totals));
}

TEST_CASE("vertical_popcount has no counter that overflows", "[vertical_popcount]") {
  const int64_t rows = GENERATE(15, 16, 255, 256, 65'536);
  PopcountCase call = popcount_of(Table{rows, 1, kAllOnes}, 32);
  if (GENERATE(false, true)) call.rows_per_tile = rows;
  CHECK(run_all_tiles(call).totals == repeated(32, rows));
}

TEST_CASE("vertical_popcount counts a million rows", "[vertical_popcount][medium]") {
  require(Feature::kMediumCases);
  Random random{5};
  PopcountCase call = random_popcount(random, 1'000'000, 65);
  call.bits.layout = WordLayout::kColumnMajor;
  call.rows_per_tile = 32;
  run(call);
}

TEST_CASE("vertical_popcount counts a million rows of 1,500 columns",
          "[vertical_popcount][large]") {
  require(Feature::kLargeCases);
  Random random{6};
  PopcountCase call = random_popcount(random, 1'000'000, 1500);
  call.rows_per_tile = 32;
  const PopcountResult expected = oracle::result_of(call);
  for (const WordLayout layout : {WordLayout::kRowMajor, WordLayout::kColumnMajor}) {
    call.bits.layout = layout;
    Trial trial;
    trial.expect_success(launch(trial, call, expected));
  }
}

}  // namespace
}  // namespace decodekit::test
