#include "harness/random.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "harness/oracle.hpp"
#include "harness/trial.hpp"

namespace decodekit::test {
namespace {

bool supports(Feature feature) { return backend().supports(feature); }

/// Whether only a kernel can find the faults of a map. The host refuses those that it can see.
bool has_device_part(const MapCase& map) {
  return (map.index && !map.index_on_host) || map.device_step || map.flags || map.count;
}

}  // namespace

// SplitMix64.
uint64_t Random::next() {
  uint64_t bits = state_ += 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

int64_t Random::between(int64_t low, int64_t high) {
  return low + static_cast<int64_t>(next() % static_cast<uint64_t>(high - low + 1));
}

int64_t Random::size(int64_t low, int64_t high) {
  const int64_t doublings = std::ilogb(static_cast<double>(high - low + 1));
  return between(low, low + ((high - low) >> between(0, doublings)));
}

List Random::shuffled(int64_t count) {
  List order = repeated(count, 0);
  std::ranges::iota(order, 0);
  for (int64_t i = 1; i < count; ++i) std::swap(at(order, i), at(order, between(0, i)));
  return order;
}

int Random::tile() { return one_in(2) ? 0 : static_cast<int>(between(1, kTileChoices - 1)); }

Placement Random::placement() {
  const auto filler = pick<uint8_t>({0x7F, 0x7B});
  if (one_in(3)) return {pick({0, 0, 32}), 0, filler};
  return {one_in(2) ? 0 : size(1, 40), between(0, 33), filler};
}

TokensCase Random::tokens() { return {integer_bytes(), pick({-1, -1, -7, 0, 1 << 30})}; }

std::optional<Integers> Random::count(int64_t rows) {
  if (!one_in(4)) return {};
  return Integers{{one_in(4) ? pick<int64_t>({-1, 0, rows, rows + 9}) : between(0, rows)},
                  integer_bytes()};
}

int64_t Random::special_value(Type type) {
  const int64_t top = bits_of(type, kInfinity);
  const int64_t sign = sign_bit(type);
  const auto magnitude = pick<int64_t>({0, 1, top - 1, top, std::min(top + 1, sign - 1), sign - 1});
  return one_in(2) ? magnitude | sign : magnitude;
}

Table Random::logits(Type type, int64_t rows, int64_t cols) {
  const int64_t top = bits_of(type, kInfinity);
  Table table{rows, cols};
  for (int64_t row = 0; row < rows; ++row) {
    // The values span anything from one magnitude, where all tie, to every one short of NaN.
    const int64_t span = size(0, top);
    const auto least = pick<int64_t>({0, between(0, top - span), top - span});
    const bool all_negative = one_in(3);
    for (int64_t col = 0; col < cols; ++col) {
      const bool negative = all_negative || next() % 2 == 0;
      table(row, col) = between(least, least + span) | (negative ? sign_bit(type) : 0);
    }
    for (auto left = pick<int64_t>({0, 0, 1, 2, 5}); left > 0; --left) {
      const int64_t from_edge = size(0, cols - 1);
      table(row, one_in(2) ? from_edge : cols - 1 - from_edge) = special_value(type);
    }
  }
  return table;
}

Table Random::words(int64_t rows, int64_t cols) {
  Table table{rows, cols};
  for (int64_t row = 0; row < rows; ++row) {
    const int64_t usual = one_in(2) ? 0 : 0xFFFFFFFF;
    const auto rarity = pick<int64_t>({1, 1, 3, 40, 1000});
    const bool single_bits = one_in(2);
    for (int64_t col = 0; col < cols; ++col) {
      const int64_t flipped = single_bits ? int64_t{1} << between(0, 31) : word();
      table(row, col) = one_in(rarity) ? usual ^ flipped : usual;
    }
  }
  return table;
}

MapCase Random::map(int64_t positions, int64_t rows, bool may_repeat) {
  MapCase map;
  const bool listed = positions != rows || one_in(2);
  const int64_t step = listed && one_in(2) ? between(-3, 3) : 0;
  if (step != 0 || (listed && one_in(8))) {
    if (one_in(2)) {
      map.step = step;
    } else {
      map.device_step = Integers{{step}, integer_bytes()};
    }
  }
  if (one_in(4)) {
    const int bytes = pick({1, 4});
    // Any value but zero is true, even one whose low bit or low byte is clear.
    const auto flag = [&](auto...) { return pick({0, 1, 1, bytes == 1 ? 0x80 : 0x100}); };
    map.flags = Integers{tabulate(1, positions, flag).cells, bytes};
  }
  map.count = count(positions);
  if (!listed) return map;

  const List order = shuffled(rows);
  map.index = Integers{{}, integer_bytes()};
  map.index_on_host = supports(Feature::kHostLists) && one_in(4);
  const bool has_step = map.step || map.device_step;
  const bool has_faults = has_device_part(map) && one_in(5);
  for (int64_t position = 0; position < positions; ++position) {
    int64_t row = may_repeat ? between(0, rows - 1) : at(order, position);
    if (!has_step && one_in(8)) row = -1;
    if (has_faults && one_in(3)) row = pick<int64_t>({rows, -2, 1 << 30});
    map.index->values.push_back(row - step);
  }
  return map;
}

RowsCase Random::rows_case(Table cells, int64_t positions, bool may_repeat) {
  const int64_t rows = cells.rows;
  RowsCase result{std::move(cells), placement(), {}, Storage::kMatrix, {}};
  if (positions == rows && one_in(2)) return result;
  result.map = map(positions, rows, may_repeat);
  if (!supports(Feature::kPointerTables) || !one_in(4)) return result;
  const bool on_host = supports(Feature::kHostLists) && one_in(2);
  result.storage = on_host ? Storage::kHostTable : Storage::kDeviceTable;
  if ((!on_host || has_device_part(result.map)) && one_in(4)) {
    result.null_row = between(0, rows - 1);
  }
  return result;
}

LogitsCase Random::logits_case(Type type) {
  // Round widths let rows go without a head or a tail, and end exactly with a chunk.
  const int64_t multiple = pick({1, 1, 1, 16, 512});
  const int64_t cols = detail::round_up(one_in(3) ? between(500, 40'000) : size(1, 5000), multiple);
  const int64_t rows = size(1, std::min<int64_t>(120'000 / cols, 150));
  const int64_t positions = one_in(2) ? rows : between(1, rows);
  return {type, tile(), rows_case(logits(type, rows, cols), positions, false)};
}

VocabularyCase Random::vocabulary(int64_t cols) {
  VocabularyCase result;
  result.rest = pick({Rest::kRefuse, Rest::kKeep, Rest::kBan});
  if (one_in(3)) result.first_column = size(1, 5000);
  const int64_t end = result.first_column + cols;
  if (supports(Feature::kTokenMap) && one_in(4)) {
    // Some maps are faulty, by leading below zero or past every token.
    const bool has_faults = one_in(4);
    const auto offset = [&](int64_t /*row*/, int64_t column) {
      if (has_faults && one_in(end)) return pick<int64_t>({-column - 1, 0x7FFFFFFF - column + 1});
      return between(-std::min<int64_t>(column, 70), 70);
    };
    result.token_map = Integers{tabulate(1, end, offset).cells, integer_bytes()};
    // That sum would not fit an int32 offset.
    at(result.token_map->values, 0) = 0;
  } else if (result.rest != Rest::kRefuse && one_in(3)) {
    result.valid_columns = cols - size(0, cols);
  }
  if (one_in(3)) result.size = result.rest == Rest::kRefuse ? end : end - size(0, end);
  return result;
}

std::pair<RowsCase, VocabularyCase> Random::mask_case(int64_t positions, int64_t cols) {
  VocabularyCase columns = vocabulary(cols);
  const int64_t exact = (columns.first_column + cols + 31) / 32;
  const bool narrow = columns.rest != Rest::kRefuse && one_in(2);
  const int64_t width = narrow ? exact - size(0, exact - 1) : exact + pick({0, 0, 3});
  const int64_t rows = one_in(2) ? positions : between(1, positions + 2);
  return {rows_case(words(rows, width), positions, true), std::move(columns)};
}

SelectCase Random::select_case() {
  SelectCase call{logits_case(logit_type()), {}, {}, {}, {}};
  std::tie(call.mask, call.vocabulary) =
      mask_case(oracle::positions(call.logits), call.logits.cells.cols);
  if (one_in(8)) call.mask.reset();
  call.tokens = tokens();
  return call;
}

SelectCase Random::mapped_case(int64_t cells) {
  const int64_t cols = between(1100, 2500);
  const int64_t rows = cells / cols + 1;
  const Type type = logit_type();
  SelectCase call{
      {type, tile(), rows_case(logits(type, rows, cols), rows, false)}, {}, {}, tokens(), {}};

  VocabularyCase& columns = call.vocabulary;
  columns.rest = pick({Rest::kRefuse, Rest::kKeep, Rest::kBan});
  if (one_in(2)) columns.first_column = between(1, 100);
  const int64_t end = columns.first_column + cols;
  const auto spread = pick<int64_t>({1, 3, 10, 70});
  const List order = shuffled(end);
  const bool ascends = !one_in(3);
  const auto offset = [&](int64_t /*row*/, int64_t column) {
    return (ascends ? column : at(order, column)) * spread + between(0, spread - 1) - column;
  };
  columns.token_map = Integers{tabulate(1, end, offset).cells, integer_bytes()};
  if (one_in(4)) at(columns.token_map->values, between(0, end - 1)) = -end;

  const int64_t width = (end * spread + 31) / 32;
  const bool is_cut = columns.rest != Rest::kRefuse && one_in(2);
  if (is_cut) columns.size = between(end * spread / 2, end * spread);
  const int64_t masks = spread < 10 && one_in(2) ? rows : between(1, 40);
  call.mask = rows_case(words(masks, is_cut ? between(width / 2, width) : width), rows, true);
  return call;
}

BitsCase Random::bits_case(int64_t rows, int64_t cols) {
  const WordLayout layout =
      one_in(8) ? WordLayout::kSpread : pick({WordLayout::kRowMajor, WordLayout::kColumnMajor});
  return {cols, layout, placement(), count(rows)};
}

void sweep(int64_t cases, const std::function<void(Random&)>& test) {
  const SweepShare share = backend().sweep_share();
  const char* chosen = std::getenv("DECODEKIT_TEST_CASES");
  const int64_t count =
      chosen != nullptr ? std::stoll(chosen) : detail::ceil_div(cases, share.parts);
  for (int64_t seed = share.first_seed; seed < share.first_seed + count; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    test(random);
  }
}

}  // namespace decodekit::test
