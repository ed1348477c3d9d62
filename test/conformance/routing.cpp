// pack_bits and route_tokens.
#include "decodekit/ops/route_tokens.hpp"
#include "harness/examples.hpp"

namespace decodekit::test {
namespace {

using Supported = Needs<Feature::kRouting>;

/// Ids that are spread evenly or crowd on a few experts, some dropped and now and then some bad.
IdsCase random_ids(Random& random, int64_t tokens, int64_t slots, int64_t experts) {
  const int bytes = random.pick({2, 4, 8});
  const int64_t lowest = random.one_in(3) ? experts - random.size(1, experts) : 0;
  const int64_t drops = random.pick({1, 2, 10, 10, 1000, 1000});
  const bool has_faults = random.one_in(6);
  const auto id = [&](auto...) -> int64_t {
    // The last is in range once it is cut to 32 bits.
    if (has_faults && random.one_in(50)) {
      return random.pick<int64_t>({-2, experts, bytes == 8 ? int64_t{1} << 32 : INT16_MIN});
    }
    return random.one_in(drops) ? -1 : random.between(lowest, experts - 1);
  };
  return {random.tile(), tabulate(tokens, slots, id), bytes, random.placement()};
}

RouteCase route(Table ids, int64_t experts) {
  RouteCase call;
  call.ids = std::move(ids);
  call.experts = experts;
  return call;
}

TEST_CASE_METHOD(Supported, "pack_bits matches the oracle on a sweep", "[pack_bits][sweep]") {
  sweep(200, [](Random& random) {
    const int64_t experts = random.size(1, 1500);
    const int64_t tokens = random.size(0, 1200);
    run(PackCase{random_ids(random, tokens, random.between(0, 9), experts),
                 random.bits_case(tokens, experts)});
  });
}

TEST_CASE_METHOD(Supported, "pack_bits sets a bit for each id but -1", "[pack_bits]") {
  PackCase call{route(Table::of(3, {0, 33, -1, 31, 31, 2, -1, -1, -1}), 0), {}};
  call.bits.cols = 34;
  call.id_bytes = GENERATE(2, 4, 8);
  CHECK(run_all_tiles(call).cells.cells == List{1, 2, 0x80000004, 0, 0, 0});
}

TEST_CASE_METHOD(Supported, "pack_bits reports an id past the last expert, even within the word",
                 "[pack_bits][faults]") {
  PackCase call{route(List{1, 5}, 0), {}};
  call.bits.cols = 5;
  const TableResult result = run(call);
  CHECK(result.cells.cells == List{0b10});
  CHECK(result.faults == kExpertIdFault);
}

TEST_CASE_METHOD(Supported, "route_tokens matches the oracle on a sweep", "[route_tokens][sweep]") {
  sweep(200, [](Random& random) {
    const int64_t experts = random.size(1, kMaxExperts);
    const int64_t slots = random.between(0, 9);
    // A block may count all the pairs itself, which is slow to emulate for thousands of them.
    const int64_t pairs = random.one_in(12) ? random.between(4000, 30'000) : random.size(0, 2500);
    const int64_t tokens = pairs / std::max<int64_t>(slots, 1);
    run(RouteCase{random_ids(random, tokens, slots, experts), experts,
                  random.pick({1, 1, 1, 3, 16, 64}), random.count(tokens), random.one_in(2),
                  random.pick({0, 0, 1, 5000})});
  });
}

TEST_CASE_METHOD(Supported, "route_tokens matches the oracle on a decoding step's few pairs",
                 "[route_tokens][sweep]") {
  sweep(150, [](Random& random) {
    const auto experts = random.pick<int64_t>({1, 2, 63, 64, 65, 128, 256, 1500, kMaxExperts});
    const auto pairs = random.pick<int64_t>({1, 8, 31, 32, 33, 64, 65, 100, 128, 129});
    const int64_t slots = pairs % 8 == 0 ? 8 : 1;
    RouteCase call{random_ids(random, pairs / slots, slots, experts),
                   experts,
                   random.pick({1, 1, 3, 16, 128}),
                   random.count(pairs / slots),
                   random.one_in(2),
                   random.pick({0, 0, 1, 5000})};
    call.tile = 0;
    run(call);
  });
}

TEST_CASE_METHOD(Supported, "route_tokens is a stable argsort without the -1s", "[route_tokens]") {
  RouteCase call = route(Table::of(2, {2, 0, -1, 2, 0, 3}), 4);
  call.id_bytes = GENERATE(2, 4, 8);
  const RouteResult result = run_all_tiles(call);
  CHECK(result.counts == List{2, 0, 2, 1});
  CHECK(result.offsets == List{0, 2, 2, 4});
  CHECK(result.permutation == List{1, 4, 0, 3, 5});
  CHECK(result.inverse == List{2, 0, -1, 3, 1, 4});
}

TEST_CASE_METHOD(Supported, "route_tokens pads each run to a block", "[route_tokens]") {
  RouteCase call = route(Table::of(2, {2, 0, -1, 2, 2, 3}), 4);
  call.block = 2;
  call.has_end_offset = true;
  const RouteResult result = run_all_tiles(call);
  CHECK(result.offsets == List{0, 2, 2, 6, 8});
  CHECK(result.permutation == List{1, -1, 0, 3, 4, -1, 5, -1});
}

TEST_CASE_METHOD(Supported, "permutation_size is what the worst ids need", "[route_tokens]") {
  // Every run but the last has one pair, and so the most padding.
  RouteCase call = route(joined(counting(4), repeated(9, 4)), 5);
  call.block = 4;
  CHECK(size_of(run(call).permutation) == permutation_size(13, 5, 4));
}

TEST_CASE_METHOD(Supported, "route_tokens routes both slots that name one expert",
                 "[route_tokens]") {
  const int64_t tokens = GENERATE(1, 700, 5000, 20'000);
  const RouteResult result = run(route(Table{tokens, 2, 1}, 2));
  CHECK(result.counts == List{0, 2 * tokens});
  CHECK(result.permutation == counting(2 * tokens));
}

TEST_CASE_METHOD(Supported, "route_tokens adds up the counts of many blocks", "[route_tokens]") {
  // On 132 processors, 7 experts make more batches of counts than are loaded at once.
  Random random{3};
  const int64_t experts = GENERATE(7, 1100);
  run(route(tabulate(132 * 128, 4, [&](auto...) { return random.between(-1, experts - 1); }),
            experts));
}

TEST_CASE_METHOD(Supported, "route_tokens drops and reports a bad id", "[route_tokens][faults]") {
  RouteCase call = route(Table::of(1, {1, GENERATE(-2, 2, 1 << 20), 0}), 2);
  const RouteResult result = run(call);
  CHECK(result.inverse == List{1, -1, 0});
  CHECK(result.faults == kExpertIdFault);
  call.count = Integers{{1}};
  CHECK(run(call).faults == kNoFault);
}

TEST_CASE_METHOD(Supported, "route_tokens of no tokens gives empty runs", "[route_tokens]") {
  RouteCase call = route(Table{0, 4}, 3);
  call.spare = 2;
  CHECK(run_all_tiles(call).offsets == List{0, 0, 0});
}

TEST_CASE_METHOD(Supported, "route_tokens tells apart all the experts that it takes",
                 "[route_tokens]") {
  const List order = Random{2}.shuffled(kMaxExperts);
  CHECK(run_all_tiles(route(Table::of(8, order), kMaxExperts)).inverse == order);
}

TEST_CASE_METHOD(Supported, "a million tokens are packed and routed",
                 "[pack_bits][route_tokens][large]") {
  require(Feature::kLargeCases);
  Random random{4};
  const auto id = [&](auto...) { return random.between(-1, 255); };
  const RouteCase call = route(tabulate(1'000'000, 8, id), 256);
  run(call);
  run(PackCase{call, {256, WordLayout::kColumnMajor, {}, {}}});
}

}  // namespace
}  // namespace decodekit::test
