// Collects timings and prints them, as a table while they come in or as JSON at the end.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace bench {

/// Microseconds per call, by column. The first is decodekit's, and one may be called "floor".
using Times = std::vector<std::pair<std::string, double>>;

struct Result {
  std::string operation;
  std::string input;
  Times times;
  /// What the floor reads and writes.
  std::size_t bytes = 0;
  /// The case's parameters, as JSON values.
  std::vector<std::pair<std::string, std::string>> fields{};
};

class Report {
 public:
  Report(std::string device, bool as_json) : device_(std::move(device)), as_json_(as_json) {
    if (!as_json_) std::printf("%s; microseconds per call\n", device_.c_str());
  }

  void add(Result result) {
    if (!as_json_) print_row(result);
    results_.push_back(std::move(result));
  }

  void finish() const { as_json_ ? print_json() : print_summary(); }

 private:
  void print_row(const Result& result) const {
    if (results_.empty() || results_.back().operation != result.operation) {
      std::printf("\n%s\n", result.operation.c_str());
    }
    std::printf("  %-60s", result.input.c_str());
    if (result.bytes != 0) std::printf("  %7.1f MB", static_cast<double>(result.bytes) / 1e6);
    for (const auto& [column, time] : result.times) std::printf("  %s %.2f", column.c_str(), time);
    std::puts("");
    std::fflush(stdout);
  }

  void print_summary() const {
    std::map<std::string, std::vector<std::pair<double, std::string>>> ratios;
    for (const Result& result : results_) {
      for (const auto& [column, time] : result.times) {
        if (column == "floor")
          ratios[result.operation].emplace_back(result.times[0].second / time, result.input);
      }
    }
    if (!ratios.empty()) std::puts("\nTime over the floor");
    for (const auto& [operation, cases] : ratios) {
      double log_sum = 0;
      for (const auto& ratio : cases) log_sum += std::log(ratio.first);
      const auto& [worst, input] = *std::max_element(cases.begin(), cases.end());
      std::printf("  %-18s geometric mean %.2f, worst %.2f at %s\n", operation.c_str(),
                  std::exp(log_sum / static_cast<double>(cases.size())), worst, input.c_str());
    }
  }

  void print_json() const {
    std::printf(R"({"device": "%s", "results": [)", device_.c_str());
    for (const Result& result : results_) {
      std::printf(R"(%s{"operation": "%s", "input": "%s", "bytes": %zu, "case": {)",
                  &result == results_.data() ? "\n" : ",\n", result.operation.c_str(),
                  result.input.c_str(), result.bytes);
      const char* separator = "";
      for (const auto& [name, value] : result.fields)
        std::printf(R"(%s"%s": %s)", std::exchange(separator, ", "), name.c_str(), value.c_str());
      std::printf(R"(}, "microseconds": {)");
      separator = "";
      for (const auto& [column, time] : result.times) {
        std::printf(R"(%s"%s": %.3f)", std::exchange(separator, ", "), column.c_str(), time);
      }
      std::printf("}}");
    }
    std::puts("\n]}");
  }

  std::string device_;
  bool as_json_;
  std::vector<Result> results_;
};

}  // namespace bench
