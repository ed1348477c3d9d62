// The public warp and block functions.
#include <catch2/catch_template_test_macros.hpp>

#include "harness/arguments.hpp"
#include "harness/examples.hpp"
#include "lanes/best_pairs.hpp"
#include "lanes/probes.hpp"

namespace decodekit::test {
namespace {

constexpr int64_t kThreads = ProbeTile::kThreads;

template <class T>
constexpr Type kTypeOf = std::is_same_v<T, float>  ? Type::kFp32
                         : std::is_same_v<T, Half> ? Type::kFp16
                                                   : Type::kBf16;

template <class Index, class T>
void sweep_pairs(int64_t lowest_key, int64_t key_spacing) {
  sweep(100, [&](Random& random) {
    const Scope scope = random.pick({Scope::kWarp, Scope::kBlock});
    const Pairs pairs = random_pairs(random, kTypeOf<T>, kThreads, lowest_key, key_spacing);
    const Pairs best = best_pairs(kTypeOf<T>, pairs, scope == Scope::kWarp ? 32 : kThreads);
    Trial trial;
    const Buffer& keys = trial.input("keys", pairs.keys, sizeof(Index)).expect(best.keys);
    const Buffer& values = trial.input("values", pairs.values, sizeof(T)).expect(best.values);
    trial.expect_success(
        run_probe(backend(), PairProbe<Index, T>{scope, keys.data<Index>(), values.data<T>()}));
  });
}

TEST_CASE("warp and block argmax of pairs match the oracle", "[collectives][sweep]") {
  SECTION("int32 keys of both signs") { sweep_pairs<int32_t, float>(-50, 1); }
  SECTION("int64 keys that differ in both halves") {
    sweep_pairs<int64_t, Half>(-(int64_t{1} << 35), (int64_t{1} << 30) - 1);
  }
  SECTION("uint32 keys around 2^31") { sweep_pairs<uint32_t, BFloat16>(0x7FFFFFD0, 1); }
}

TEST_CASE("the ArgMax operator matches the oracle in either order", "[collectives][sweep]") {
  using Pair = KeyValuePair<int64_t, float>;
  sweep(100, [](Random& random) {
    const Pairs pairs = random_pairs(random, Type::kFp32, kThreads, -50, 1);
    const Pairs best = best_pairs(Type::kFp32, pairs, 2);
    const auto pair_of = [&](int64_t i) {
      return Pair{at(pairs.keys, i),
                  detail::bit_cast<float>(static_cast<uint32_t>(at(pairs.values, i)))};
    };
    const auto winner = [&](int64_t /*row*/, int64_t i) {
      return ArgMax{}(pair_of(i), pair_of(i ^ 1)).key;
    };
    CHECK(tabulate(1, kThreads, winner).cells == best.keys);
  });
}

/// One row with a mask, in a trial's memory and as cases for the oracle.
template <class T>
struct MaskedRow {
  explicit MaskedRow(Random& random)
      : cols(random.one_in(4) ? random.between(9000, 25'000) : random.size(1, 9000)) {
    call.type = kTypeOf<T>;
    call.logits.cells = random.logits(call.type, 1, cols);
    call.vocabulary.rest = random.pick({Rest::kKeep, Rest::kBan});
    call.vocabulary.first_column = random.size(0, 100);
    const int64_t end = call.vocabulary.first_column + cols;
    const int64_t tokens = end - random.size(0, end - 1);
    call.vocabulary.size = tokens;
    call.mask.cells = random.words(1, (tokens + 31) / 32);
    data = trial.input("row", call.logits.cells, sizeof(T), random.placement()).template data<T>();
    mask = {trial.input("mask", call.mask.cells).template data<uint32_t>(),
            static_cast<uint32_t>(tokens), call.vocabulary.rest == Rest::kKeep,
            static_cast<uint32_t>(call.vocabulary.first_column)};
  }

  Trial trial;
  FillCase call;
  int64_t cols;
  const T* data;
  MaskRow mask{};
};

TEMPLATE_TEST_CASE("block argmax of a row matches the oracle", "[collectives][sweep]", float,
                   BFloat16) {
  sweep(100, [](Random& random) {
    MaskedRow<TestType> row{random};
    const FillCase& call = row.call;
    const int64_t plain = oracle::result_of(ArgmaxCase{call, {}}).tokens[0];
    const TokenResult best =
        oracle::result_of(SelectCase{call, call.mask, call.vocabulary, {}, {}});
    const int64_t column = best.tokens[0] < 0 ? -1 : best.tokens[0] - call.vocabulary.first_column;

    Trial& trial = row.trial;
    const Buffer& plain_keys = trial.output("plain keys", repeated(kThreads, plain));
    const Buffer& keys = trial.output("masked keys", repeated(kThreads, column));
    const Buffer& values =
        trial.output("values", repeated(kThreads, best.values[0]), sizeof(TestType));
    trial.expect_success(run_probe(
        backend(), RowArgmaxProbe<TestType>{row.data, static_cast<uint32_t>(row.cols), row.mask,
                                            plain_keys.data<int32_t>(), keys.data<int32_t>(),
                                            values.data<TestType>()}));
  });
}

TEST_CASE("block argmax of an empty row gives the key -1", "[collectives]") {
  Trial trial;
  const auto output = [&](int64_t value) -> Buffer& {
    return trial.output("result", repeated(kThreads, value));
  };
  trial.expect_success(
      run_probe(backend(), RowArgmaxProbe<float>{nullptr,
                                                 0,
                                                 {nullptr, 0},
                                                 output(-1).data<int32_t>(),
                                                 output(-1).data<int32_t>(),
                                                 output(0xFF800000).data<float>()}));
}

TEMPLATE_TEST_CASE("block copy, masked fill and widening match the oracle", "[collectives][sweep]",
                   Half, BFloat16) {
  sweep(100, [](Random& random) {
    MaskedRow<TestType> row{random};
    auto widen = on_logits<GatherCase>(row.call.type, oracle::result_of(row.call).cells);
    widen.widens = true;

    Trial& trial = row.trial;
    const Buffer& copy = trial.output("copy", widen.logits.cells, 2, random.placement());
    const Buffer& wide =
        trial.output("wide", oracle::result_of(widen).cells, 4, random.placement());
    trial.expect_success(run_probe(
        backend(), RowEditProbe<TestType>{row.data, static_cast<uint32_t>(row.cols), row.mask,
                                          copy.data<TestType>(), wide.data<float>()}));
  });
}

TEMPLATE_TEST_CASE_SIG("warp and block vertical popcount match the oracle", "[collectives][sweep]",
                       ((int Words), Words), 1, 2, 7, 16) {
  sweep(40, [](Random& random) {
    PopcountCase call;
    call.words = transposed(random.words(1, kThreads * Words));
    call.bits.cols = 32;
    call.rows_per_tile = 32 * Words;
    const PopcountResult counts = oracle::result_of(call);

    Trial trial;
    const Buffer& words = trial.input("words", call.words);
    const Buffer& of_warp = trial.output("of each warp", transposed(counts.partials));
    const Buffer& of_block = trial.output(
        "of the block",
        tabulate(kThreads / 32, 32, [&](int64_t, int64_t col) { return at(counts.totals, col); }));
    trial.expect_success(
        run_probe(backend(), PopcountProbe<Words>{words.data<uint32_t>(), of_warp.data<uint32_t>(),
                                                  of_block.data<uint32_t>()}));
  });
}

}  // namespace
}  // namespace decodekit::test
