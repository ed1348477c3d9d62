#include "harness/trial.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#include <cstdlib>

namespace decodekit::test {
namespace {

/// No fault has this bit. It shows that a call adds to the error word and never overwrites it.
constexpr int64_t kEarlierBit = 1 << 20;

const std::unique_ptr<Backend>& shared_backend() {
  static const char* const variant = std::getenv("DECODEKIT_TEST_VARIANT");
  static const auto shared = make_backend(variant != nullptr ? variant : "default");
  return shared;
}

/// Ends the program as Catch2 does when it has skipped every test.
struct SkipWithoutDevice : Catch::EventListenerBase {
  using EventListenerBase::EventListenerBase;

  void testRunStarting(const Catch::TestRunInfo& /*run*/) override {
    constexpr int kAllSkipped = 4;
    if (shared_backend() != nullptr) return;
    std::puts("SKIPPED: this machine has no device for the backend");
    std::exit(kAllSkipped);
  }
};

CATCH_REGISTER_LISTENER(SkipWithoutDevice)

}  // namespace

Backend& backend() { return *shared_backend(); }

void require(Feature feature) {
  if (!backend().supports(feature)) SKIP("the backend lacks a feature that this test needs");
}

Trial::Trial(int tile, Backend& on)
    : queue{&on, tile}, error_word_(input("the error word", List{kEarlierBit})) {
  queue.word = error_word_.data<uint32_t>();
}

Buffer& Trial::add(const char* name, const Table& shape, int bytes, Placement placement) {
  return buffers_.emplace_back(*queue.backend, name, shape.rows, shape.cols, bytes, placement);
}

Buffer& Trial::input(const char* name, const Table& cells, int bytes, Placement placement) {
  return add(name, cells, bytes, placement).write(cells);
}

Buffer& Trial::input(const char* name, const Integers& integers) {
  return input(name, integers.values, integers.bytes, {0, 1});
}

Buffer& Trial::output(const char* name, const Table& cells, int bytes, Placement placement) {
  return add(name, cells, bytes, placement).expect(cells);
}

void Trial::expect_success(const Status& status, uint32_t faults) {
  const Status outcome = status.ok() ? queue.backend->synchronise() : status;
  INFO("tile " << queue.tile << ". " << outcome.message());
  REQUIRE(outcome.ok());
  error_word_.expect(List{kEarlierBit | faults});
  std::string differences;
  for (const Buffer& buffer : buffers_) differences += buffer.difference_from_expected();
  INFO(differences);
  REQUIRE(differences.empty());
}

void Trial::expect_failure(const Status& status, Status::Code code,
                           std::initializer_list<const char*> words) {
  const std::string message = status.message();
  CAPTURE(message);
  CHECK(status.code() == code);
  for (const char* word : words) {
    CAPTURE(word);
    CHECK(message.contains(word));
  }
  REQUIRE(queue.backend->synchronise().ok());
  std::string differences;
  for (const Buffer& buffer : buffers_) differences += buffer.difference_from_written();
  INFO(differences);
  REQUIRE(differences.empty());
}

}  // namespace decodekit::test
