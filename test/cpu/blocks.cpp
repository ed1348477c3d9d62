// The seams of the vector kernels: between vectors, blocks, spans, batches and panels.
#include "harness/examples.hpp"

namespace decodekit::test {
namespace {

/// Each format's zeros, subnormals, limits, infinities and NaNs, with both signs.
List extremes_of(Type type) {
  const int64_t sign = sign_bit(type);
  const int64_t top = type == Type::kInt32 ? sign - 2 : bits_of(type, kInfinity);
  List values;
  for (const int64_t magnitude : {int64_t{0}, int64_t{1}, top - 1, top, top + 1, sign - 1}) {
    values = joined(values, {magnitude, sign | magnitude});
  }
  return values;
}

TEST_CASE("a later column wins only with a higher value", "[cpu][argmax]") {
  const Type type =
      GENERATE(Type::kFp32, Type::kFp16, Type::kBf16, Type::kInt32, Type::kFp8E4M3, Type::kFp8E5M2);
  const List values = extremes_of(type);
  const int64_t count = size_of(values);
  // A row takes one pass, two, or several spans.
  const int64_t cols = GENERATE(256, 500, 1100, 3000);
  // A row for each pair: one value throughout, and the other once towards the end.
  run(on_logits<ArgmaxCase>(type, tabulate(count * count, cols, [&](int64_t row, int64_t col) {
                              return at(values,
                                        col == cols - 1 - 3 * row / 2 ? row % count : row / count);
                            })));
}

TEST_CASE("a tie between spans goes to the first", "[cpu][argmax][select_tokens]") {
  const Type type = GENERATE(Type::kFp32, Type::kBf16, Type::kInt32, Type::kFp8E4M3);
  constexpr int64_t kCols = 4096;
  const List values = extremes_of(type);
  Table logits{size_of(values), kCols,
               type == Type::kInt32 ? sign_bit(type) : bits_of(type, -kInfinity)};
  for (int64_t row = 0; row < logits.rows; ++row)
    logits(row, 1400) = logits(row, 1900) = logits(row, 3200) = at(values, row);
  run(on_logits<ArgmaxCase>(type, logits));
  if (type != Type::kFp32 && type != Type::kBf16) return;
  // With one token in a hundred, the three are among the listed columns instead.
  const int64_t period = GENERATE(1, 100);
  Table mask{logits.rows, kCols / 32};
  for (int64_t row = 0; row < mask.rows; ++row) {
    for (int64_t col = 0; col < kCols; col += period) mask(row, col / 32) |= int64_t{1} << col % 32;
  }
  run(on_logits<SelectCase>(type, logits, mask));
}

TEST_CASE("a peak is found on either side of every seam of a span", "[cpu][argmax]") {
  const Type type = GENERATE(Type::kFp32, Type::kBf16, Type::kFp8E4M3);
  const int64_t cols = GENERATE(257, 513, 640, 641, 1025, 1280, 1281, 2049, 2560, 2561, 3073);
  List peaks{cols - 1, cols - 256, cols - 257};
  for (int64_t seam = 128; seam < cols; seam += 128) peaks = joined(peaks, {seam - 1, seam});
  CHECK(run(on_logits<ArgmaxCase>(type, with_peaks(type, cols, peaks))).tokens == peaks);
}

TEST_CASE("short and long rows keep their own results past a batch", "[cpu][argmax]") {
  const int64_t cols = GENERATE(200, 700);
  constexpr int64_t kRows = 403;
  const List peaks = tabulate(1, kRows, [&](int64_t /*row*/, int64_t i) { return i % cols; }).cells;
  auto call = on_logits<ArgmaxCase>(Type::kFp32, with_peaks(Type::kFp32, cols, peaks));
  CHECK(run(call).tokens == peaks);
  call.logits.map.flags = Integers{repeated(kRows, 1), 1};
  at(call.logits.map.flags->values, 70) = call.logits.map.flags->values.back() = 0;
  run(call);
}

TEST_CASE("gather_rows copies long rows in every form", "[cpu][gather_rows]") {
  // Three threads cut the longer row into pieces that are still long.
  const int64_t cols = GENERATE(16'383, 250'001);
  auto call = on_logits<GatherCase>(Type::kBf16, Random{4}.logits(Type::kBf16, 1, cols));
  SECTION("verbatim") {}
  SECTION("widened") { call.widens = true; }
  SECTION("records") { call.record_bytes = 3; }
  run(call);
}

TEST_CASE("every form of row map is followed past a batch of rows", "[cpu][row_maps]") {
  constexpr int64_t kRows = 700;
  Random random{3};
  auto call = on_logits<ArgmaxCase>(Type::kBf16, random.logits(Type::kBf16, kRows, 9));
  call.wants_values = true;
  call.logits.storage = GENERATE(Storage::kMatrix, Storage::kDeviceTable);
  run(call);
  call.logits.map.index = Integers{random.shuffled(kRows), GENERATE(4, 8)};
  run(call);
  call.logits.map.flags = Integers{repeated(kRows, 1), GENERATE(1, 4)};
  at(call.logits.map.flags->values, 300) = 0;
  at(call.logits.map.index->values, 600) = -1;
  run(call);
  call.logits.map.index->values.back() = kRows;
  CHECK(run(call).faults == kLogitsRowFault);
}

TEST_CASE("every width around a vector and a block is done in full", "[cpu][sizes]") {
  const Type type = GENERATE(Type::kFp32, Type::kBf16);
  Random random{1};
  for (const int64_t base : {1, 250}) {
    for (int64_t cols = base; cols < base + 72; ++cols) {
      const Table logits = random.logits(type, 4, cols);
      const Table mask = random.words(4, (cols + 31) / 32);
      run(on_logits<ArgmaxCase>(type, with_peaks(type, cols, {0, cols / 2, cols - 1})));
      run(on_logits<SelectCase>(type, logits, mask));
      run(on_logits<FillCase>(type, logits, mask));
      run(on_logits<GatherCase>(type, logits));
    }
  }
}

TEST_CASE("a tie between a sparse and a dense block goes to the first", "[cpu][select_tokens]") {
  // One token in 32 overflows the list of sparse columns several times.
  constexpr int64_t kWords = 4096;
  const Table mask = tabulate(2, kWords, [](int64_t row, int64_t word) {
    return word / 8 == (row == 0 ? 1 : 100) ? kAllOnes : 2;
  });
  Table logits = with_peaks(Type::kFp32, 32 * kWords, {33, 25'600});
  logits(0, 256) = logits(1, 32 * kWords - 31) = bits_of(Type::kFp32, 1);
  CHECK(run(on_logits<SelectCase>(Type::kFp32, logits, mask)).tokens == List{33, 25'600});
}

TEST_CASE("vertical_popcount counts tall matrices of every width", "[cpu][vertical_popcount]") {
  const int64_t words = GENERATE(1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 47, 70);
  const int64_t rows = 600 + 8000 / words;
  PopcountCase call;
  call.words = transposed(Random{words}.words(words, rows));
  for (int64_t row = 0; row < rows; ++row) call.words(row, 0) = kAllOnes;
  call.bits.cols = 32 * words - 3;
  run(call);
  call.bits.placement.gap = 1;
  call.rows_per_tile = 500;
  run(call);
}

TEST_CASE("vertical_popcount carries into every digit of a count", "[cpu][vertical_popcount]") {
  // Some widths divide a vector, and so have their lanes added up before they are counted.
  const int64_t words = GENERATE(1, 3, 4);
  const int64_t rows = GENERATE(255, 256, 257, 4096, 65'536, 70'000);
  PopcountCase call;
  call.words = tabulate(rows, words,
                        [](int64_t row, int64_t word) { return kAllOnes ^ (row + word) % 65'521; });
  call.bits.cols = 32 * words;
  call.bits.layout = GENERATE(WordLayout::kRowMajor, WordLayout::kColumnMajor);
  run(call);
}

TEST_CASE("vertical_popcount stores short tiles in both layouts", "[cpu][vertical_popcount]") {
  const int64_t height = GENERATE(3, 32, 255, 256);
  // More tiles than a batch, and with the lowest ones more words than a strip or a panel.
  const int64_t words = height == 3 ? 70 : 2;
  const int64_t rows = 43 * height - 1;
  PopcountCase call;
  call.words = transposed(Random{height}.words(words, rows));
  for (int64_t row = 0; row < rows; ++row) call.words(row, 0) = kAllOnes;
  call.bits.cols = 32 * words - 11;
  call.bits.layout = GENERATE(WordLayout::kRowMajor, WordLayout::kColumnMajor);
  call.rows_per_tile = height;
  call.tile_major = GENERATE(false, true);
  call.out.gap = 1;
  run(call);
}

TEST_CASE("pack_bits takes a tall batch with few words or many", "[cpu][pack_bits]") {
  const int64_t experts = GENERATE(5, 256, 500, 513);
  const int64_t slots = GENERATE(1, 16, 17);
  Random random{5};
  PackCase call;
  call.ids = tabulate(300, slots, [&](auto...) { return random.between(-1, experts - 1); });
  call.id_bytes = GENERATE(2, 4, 8);
  call.bits.cols = experts;
  call.bits.layout = WordLayout::kColumnMajor;
  run(call);
  call.bits.count = Integers{{150}};
  run(call);
  // The second is in range once it is cut to 32 bits.
  call.ids(3, 0) = experts;
  call.ids(70, 0) = call.id_bytes == 8 ? int64_t{1} << 32 : INT16_MIN;
  CHECK(run(call).faults == kExpertIdFault);
}

TEST_CASE("masked_fill finds a repeat in a long list in no order", "[cpu][masked_fill]") {
  constexpr int64_t kRows = 20'000;
  Random random{2};
  auto call = on_logits<FillCase>(Type::kBf16, Table{kRows, 1}, Table{kRows, 1});
  List rows = random.shuffled(kRows);
  call.logits.map.index = Integers{rows};
  run(call);
  rows.back() = rows.front();
  call.logits.map.index = Integers{rows};
  run(call);
  call.mask.cells(kRows - 1, 0) = 1;
  refuse(call, {"positions 0 and 19999"});
}

}  // namespace
}  // namespace decodekit::test
