// Masks that are translated through a token map a few rows at a time.
#include "harness/examples.hpp"

namespace decodekit::test {
namespace {

TEST_CASE("batches of translated masks match the oracle", "[large_batches][sweep]") {
  const auto backend = make_backend("batches");
  const auto succeeds = [&](const auto& call) {
    const auto expected = oracle::result_of(call);
    Trial trial{0, *backend};
    trial.expect_success(launch(trial, call, expected), faults_of(expected));
  };
  sweep(8, [&](Random& random) {
    const SelectCase select = random.mapped_case(150'000);
    succeeds(select);
    succeeds(FillCase{select, *select.mask, select.vocabulary, {}});
  });
}

}  // namespace
}  // namespace decodekit::test
