// The ways through a long mask: runs that are skipped, sparse stretches, blocks and token maps.
#include "harness/examples.hpp"

namespace decodekit::test {
namespace {

/// Masks in stretches that are empty, full, nearly so, or random.
Table stretched_masks(Random& random, int64_t rows, int64_t words) {
  List cells;
  while (size_of(cells) < rows * words)
    cells = joined(cells, random.words(1, random.size(1, 400)).cells);
  cells.resize(static_cast<std::size_t>(rows * words));
  return Table::of(words, cells);
}

void select_and_fill(Random& random, int64_t cols, int64_t words,
                     const VocabularyCase& vocabulary) {
  constexpr int64_t kRows = 3;
  const Type type = random.logit_type();
  const Table logits = random.logits(type, kRows, cols);
  const Table mask = stretched_masks(random, kRows, words);
  auto fill = on_logits<FillCase>(type, logits, mask);
  auto select = on_logits<SelectCase>(type, logits, mask);
  fill.vocabulary = select.vocabulary = vocabulary;
  run(fill);
  run(select);
  select.flip_period = 3;
  run(select);
}

TEST_CASE("a lone banned token ends a run of full words anywhere", "[cpu][masked_fill]") {
  constexpr int64_t kWords = 110;
  const Table mask = tabulate(kWords, kWords, [](int64_t row, int64_t word) {
    const int64_t banned = word == row ? int64_t{1} << row % 32 : 0;
    return kAllOnes ^ banned;
  });
  run(on_logits<FillCase>(Type::kBf16, Table{kWords, 32 * kWords}, mask));
}

TEST_CASE("long rows follow masks of changing density", "[cpu][select_tokens][masked_fill]") {
  sweep(24, [](Random& random) {
    const int64_t cols = random.between(2000, 30'000);
    VocabularyCase vocabulary;
    vocabulary.first_column = random.pick<int64_t>({0, 32, 77});
    vocabulary.rest = random.pick({Rest::kKeep, Rest::kBan});
    const int64_t tokens = vocabulary.first_column + cols - random.pick<int64_t>({0, 0, 1000});
    select_and_fill(random, cols, (tokens + 31) / 32, vocabulary);
  });
}

TEST_CASE("a lone token is found wherever it lies in a shard", "[cpu][select_tokens]") {
  constexpr int64_t kCols = 4400;
  const int64_t first = GENERATE(0, 5, 32, 61);
  const List tokens{first, first + 63, 4095, 4096, 4200, first + kCols - 1};
  // The tokens next to the shard are allowed too, and must not count.
  Table mask{size_of(tokens), (first + kCols) / 32 + 1};
  for (int64_t row = 0; row < mask.rows; ++row) {
    for (const int64_t token : {first - 1, at(tokens, row), first + kCols}) {
      if (token >= 0) mask(row, token / 32) |= int64_t{1} << token % 32;
    }
  }
  auto call = on_logits<SelectCase>(Type::kBf16, Table{mask.rows, kCols}, mask);
  call.vocabulary.first_column = first;
  CHECK(run(call).tokens == tokens);
}

TEST_CASE("a lone token is found at the edge of a mapped block", "[cpu][select_tokens]") {
  // Column c is token 2 * c + 5, so each block reaches just past a run of empty words.
  constexpr int64_t kCols = 1024;
  const List tokens{2 * 255 + 5, 2 * 256 + 5, 2 * 767 + 5, 2 * 1023 + 5};
  Table mask{size_of(tokens), 80};
  for (int64_t row = 0; row < mask.rows; ++row)
    mask(row, at(tokens, row) / 32) = int64_t{1} << at(tokens, row) % 32;
  auto call = on_logits<SelectCase>(Type::kBf16, Table{mask.rows, kCols}, mask);
  call.vocabulary.token_map =
      Integers{tabulate(1, kCols, [](int64_t /*row*/, int64_t col) { return col + 5; }).cells};
  CHECK(run(call).tokens == tokens);
}

/// A draft model's map: it ascends, by steps of up to `widest_gap` tokens.
List ascending_offsets(Random& random, int64_t size, int64_t widest_gap) {
  List offsets{0};
  while (size_of(offsets) < size) offsets.push_back(offsets.back() + random.between(0, widest_gap));
  return offsets;
}

TEST_CASE("token maps of every spacing and order are followed",
          "[cpu][select_tokens][masked_fill]") {
  // The tokens of a word's columns fit one window, one for each vector, or none.
  const int64_t widest_gap = GENERATE(0, 6, 16, 80);
  sweep(12, [&](Random& random) {
    VocabularyCase vocabulary;
    vocabulary.first_column = random.pick<int64_t>({0, 0, 77});
    const int64_t cols = random.between(200, widest_gap == 0 ? 30'000 : 2000);
    const int64_t size = vocabulary.first_column + cols;
    List offsets = ascending_offsets(random, size, widest_gap);
    const int64_t words = (size + offsets.back() + 31) / 32;
    // One column that steps back is enough to end the ascent.
    const int64_t column = size - random.size(1, cols - 1);
    if (random.one_in(3)) at(offsets, column) = random.between(0, 31) - column;
    vocabulary.token_map = Integers{offsets, random.integer_bytes()};
    vocabulary.rest = random.pick({Rest::kKeep, Rest::kBan});
    select_and_fill(random, cols, words - random.pick<int64_t>({0, 0, 0, 2}), vocabulary);
  });
}

TEST_CASE("many masks go through a token map together", "[cpu][select_tokens][masked_fill]") {
  // Several pieces of columns, several bands of rows, and masks of less than a window.
  const auto [rows, most_cols] =
      GENERATE(table<int64_t, int64_t>({{50, 20'000}, {400, 900}, {90, 90}}));
  sweep(6, [&](Random& random) {
    const int64_t cols = random.between(most_cols / 2, most_cols);
    VocabularyCase vocabulary;
    vocabulary.first_column = random.pick<int64_t>({0, 0, 77});
    const int64_t size = vocabulary.first_column + cols;
    const List offsets = ascending_offsets(random, size, random.pick({0, 2, 6}));
    vocabulary.token_map = Integers{offsets, random.integer_bytes()};

    Table words = random.words(rows, (size + offsets.back() + 31) / 32);
    // Empty masks are left out of the translation, which makes a band longer.
    const int64_t kept = random.pick({1, 1, 5});
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t word = 0; row % kept != 0 && word < words.cols; ++word) words(row, word) = 0;
    }
    const Type type = random.logit_type();
    const LogitsCase logits{type, 0,
                            random.rows_case(random.logits(type, rows, cols), rows, false)};
    const RowsCase mask = random.rows_case(words, rows, true);
    run(FillCase{logits, mask, vocabulary, {}});
    run(SelectCase{logits, mask, vocabulary, {}, {}});
    run(SelectCase{logits, mask, vocabulary, {}, 3});
  });
}

}  // namespace
}  // namespace decodekit::test
