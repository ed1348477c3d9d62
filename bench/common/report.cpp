#include "common/report.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <print>
#include <ranges>

namespace bench {
namespace {

template <class Value>
std::string json_object(const std::vector<std::pair<std::string, Value>>& members) {
  std::string text;
  for (const auto& [name, value] : members)
    text += std::format("{}{:?}: {}", text.empty() ? "" : ", ", name, value);
  return "{" + text + "}";
}

}  // namespace

Report::Report(std::string device, bool as_json) : device_(std::move(device)), as_json_(as_json) {
  if (!as_json_) std::println("{}; microseconds per call", device_);
}

void Report::add(Result result) {
  if (!as_json_) print_row(result);
  results_.push_back(std::move(result));
}

void Report::print_row(const Result& result) const {
  if (results_.empty() || results_.back().operation != result.operation)
    std::println("\n{}", result.operation);
  std::print("  {:60}", result.input);
  if (result.bytes != 0) std::print("  {:7.1f} MB", static_cast<double>(result.bytes) / 1e6);
  for (const auto& [column, time] : result.times) std::print("  {} {:.2f}", column, time);
  std::println("");
  std::fflush(stdout);
}

void Report::print_summary() const {
  std::map<std::string, std::vector<std::pair<double, std::string>>> ratios;
  for (const Result& result : results_) {
    for (const auto& [column, time] : result.times) {
      if (column == "floor")
        ratios[result.operation].emplace_back(result.times[0].second / time, result.input);
    }
  }
  if (!ratios.empty()) std::println("\nTime over the floor");
  for (const auto& [operation, cases] : ratios) {
    double log_sum = 0;
    for (const double ratio : std::views::keys(cases)) log_sum += std::log(ratio);
    const auto [worst, input] = std::ranges::max(cases);
    std::println("  {:18} geometric mean {:.2f}, worst {:.2f} at {}", operation,
                 std::exp(log_sum / static_cast<double>(cases.size())), worst, input);
  }
}

void Report::print_json() const {
  std::print(R"({{"device": {:?}, "results": [)", device_);
  const char* separator = "\n";
  for (const Result& result : results_) {
    std::print(
        R"({}{{"operation": {:?}, "input": {:?}, "bytes": {}, "case": {}, "microseconds": {}}})",
        std::exchange(separator, ",\n"), result.operation, result.input, result.bytes,
        json_object(result.fields), json_object(result.times));
  }
  std::println("\n]}}");
}

}  // namespace bench
