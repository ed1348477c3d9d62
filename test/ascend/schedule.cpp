// What the queue moves and launches, as the model counts it.
#include <sys/mman.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <numeric>

#include "ascend/model/stream.hpp"
#include "decodekit/ops/all.hpp"

namespace decodekit::test::model {
namespace {

using Counts = std::vector<int>;
using Launches = std::vector<uint32_t>;

/// Logits with an odd width, a mask that allows every other token, and a queue.
struct Step {
  static constexpr int kCols = 50'257;
  static constexpr int kWords = (kCols + 31) / 32;

  Step(uint32_t row_count, uint32_t cores, std::optional<Scratch> scratch = {})
      : rows(row_count),
        queue(scratch ? Queue{Stream{machine, cores}, *scratch} : Queue{Stream{machine, cores}}) {}

  Matrix<BFloat16> logits() { return {cells.data(), rows, kCols}; }
  Span<int32_t> out() { return {tokens.data(), rows}; }
  [[nodiscard]] Bitmask mask(int width = kWords) const {
    return {words.data(), rows, width, kWords};
  }

  /// How often each logit has moved in one direction.
  [[nodiscard]] Counts moves(Transfer::Kind kind) const {
    Counts counts(cells.size());
    for (const Transfer& transfer : machine.transfers) {
      const uint64_t first = (transfer.address - detail::address_of(cells.data())) / 2;
      if (transfer.kind != kind || first >= cells.size()) continue;
      for (uint64_t i = 0; i < transfer.bytes / 2; ++i) ++counts.at(first + i);
    }
    return counts;
  }

  /// 1 for the columns from `first` to `end` of every row, and 0 for the others.
  [[nodiscard]] Counts once(std::size_t first = 0, std::size_t end = kCols) const {
    Counts counts(cells.size());
    for (std::size_t i = 0; i < counts.size(); ++i) {
      counts[i] = i % kCols >= first && i % kCols < end ? 1 : 0;
    }
    return counts;
  }

  /// Compared here, so that a failure does not print every count.
  [[nodiscard]] bool loaded(const Counts& times) const {
    return moves(Transfer::Kind::kLoad) == times;
  }
  [[nodiscard]] bool stored(const Counts& times) const {
    return moves(Transfer::Kind::kStore) == times;
  }
  [[nodiscard]] Counts never() const { return once(0, 0); }

  std::size_t rows;
  std::vector<BFloat16> cells = std::vector<BFloat16>(rows * kCols);
  std::vector<uint32_t> words = std::vector<uint32_t>(rows * kWords, 0xAAAAAAAA);
  std::vector<int32_t> tokens = std::vector<int32_t>(rows, -2);
  Machine machine;
  Queue queue;
};

TEST_CASE("each logit moves at most once in each direction", "[traffic]") {
  Step step{GENERATE(1U, 5U), GENERATE(1U, 3U, 48U)};
  constexpr int kShortMask = 1001;
  constexpr int kCovered = 32 * kShortMask;

  SECTION("masked_fill") {
    REQUIRE(masked_fill(step.queue, step.logits(), step.mask()).ok());
    CHECK(step.loaded(step.once()));
    CHECK(step.stored(step.once()));
  }
  SECTION("masked_fill leaves kept padding where it is") {
    REQUIRE(masked_fill(step.queue, step.logits(), step.mask(kShortMask), Uncovered::kKeep).ok());
    CHECK(step.loaded(step.once(0, kCovered)));
    CHECK(step.stored(step.once(0, kCovered)));
  }
  SECTION("masked_fill does not load banned padding") {
    REQUIRE(masked_fill(step.queue, step.logits(), step.mask(kShortMask), Uncovered::kBan).ok());
    CHECK(step.loaded(step.once(0, kCovered)));
    CHECK(step.stored(step.once()));
  }
  SECTION("argmax") {
    REQUIRE(argmax(step.queue, step.logits(), step.out()).ok());
    CHECK(step.loaded(step.once()));
    CHECK(step.stored(step.never()));
  }
  SECTION("select_tokens") {
    REQUIRE(select_tokens(step.queue, step.logits(), step.mask(), step.out()).ok());
    CHECK(step.loaded(step.once()));
    CHECK(step.stored(step.never()));
  }
  SECTION("gather_rows, from the logits") {
    std::vector<float> wide(step.cells.size());
    const Matrix out{wide.data(), step.rows, Step::kCols};
    REQUIRE(gather_rows(step.queue, step.logits(), RowMap{}, out).ok());
    CHECK(step.loaded(step.once()));
    CHECK(step.stored(step.never()));
  }
  SECTION("gather_rows, into the logits") {
    const std::vector<BFloat16> source(step.cells.size());
    const Matrix from{source.data(), step.rows, Step::kCols};
    REQUIRE(gather_rows(step.queue, from, RowMap{}, step.logits()).ok());
    CHECK(step.loaded(step.never()));
    CHECK(step.stored(step.once()));
  }
}

TEST_CASE("one row gives each core of its launch one piece", "[schedule]") {
  Step step{1, 48};
  REQUIRE(masked_fill(step.queue, step.logits(), step.mask()).ok());
  REQUIRE(step.machine.launches == Launches{25});
  Counts stores(25);
  for (const Transfer& transfer : step.machine.transfers) {
    if (transfer.kind == Transfer::Kind::kStore) ++stores.at(transfer.core);
  }
  CHECK(stores == Counts(25, 1));
}

TEST_CASE("argmax splits rows across spare cores, if there is scratch to merge in", "[schedule]") {
  const auto [cores, scratch, launches] =
      GENERATE(table<uint32_t, std::optional<Scratch>, Launches>(
          {{3, std::nullopt, {2}}, {8, std::nullopt, {8, 2}}, {8, Scratch{}, {2}}}));
  Step step{2, cores, scratch};
  step.cells.at(Step::kCols - 1).bits = step.cells.at(Step::kCols + 7).bits = 0x3F80;
  REQUIRE(argmax(step.queue, step.logits(), step.out()).ok());
  CHECK(step.machine.launches == launches);
  CHECK(step.tokens == std::vector{Step::kCols - 1, 7});
}

TEST_CASE("a host list takes only whole cache lines of borrowed scratch", "[schedule]") {
  alignas(ascend::kCacheLineBytes) std::array<int32_t, 48> memory{};
  // Of these 46 words, the 16 of the middle line can be used.
  Step step{17, 3, Scratch{&memory[1], 46 * sizeof(int32_t)}};
  std::array<int32_t, 17> list{};
  std::ranges::iota(list, 0);
  const auto pick = [&](int count) {
    return argmax(step.queue, step.logits().at(RowMap{HostList{list.data(), count}}),
                  Span{step.tokens.data(), count});
  };
  CHECK_THAT(pick(17).message(), Catch::Matchers::ContainsSubstring("room for 16"));
  REQUIRE(pick(16).ok());
  CHECK(std::equal(list.begin(), list.begin() + 16, memory.begin() + 16));
}

TEST_CASE("vertical_popcount takes strides beyond those of a transfer", "[schedule]") {
  constexpr std::size_t kStride = (std::size_t{1} << 30) + 1;
  constexpr std::size_t kBytes = (kStride + 4) * sizeof(uint32_t);
  void* pages = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) SKIP("there is no room for 4 GB of addresses");
  auto* far_rows = static_cast<uint32_t*>(pages);
  far_rows[0] = 0b11;
  far_rows[kStride] = 0b10;
  Machine machine;
  Queue queue{Stream{machine, 1}};
  std::array<uint32_t, 2> totals{};
  CHECK(
      vertical_popcount(queue, BitMatrix{far_rows, 2, 2, kStride, 1}, Span{totals.data(), 2}).ok());
  CHECK(totals == std::array{1U, 2U});

  const std::array words{0b01U, 0b11U};
  const Partials partials{Matrix{far_rows, 2, 2, kStride}, 1};
  CHECK(vertical_popcount(queue, BitMatrix{words.data(), 2, 2}, Span{totals.data(), 2}, partials)
            .ok());
  CHECK(std::array{far_rows[0], far_rows[1], far_rows[kStride], far_rows[kStride + 1]} ==
        std::array{1U, 1U, 0U, 1U});
  munmap(pages, kBytes);
}

}  // namespace
}  // namespace decodekit::test::model
