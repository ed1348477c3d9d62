// Collects timings and prints them, as a table while they come in or as JSON at the end.
#pragma once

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
  Report(std::string device, bool as_json);

  void add(Result result);
  void finish() const { as_json_ ? print_json() : print_summary(); }

 private:
  void print_row(const Result& result) const;
  void print_summary() const;
  void print_json() const;

  std::string device_;
  bool as_json_;
  std::vector<Result> results_;
};

}  // namespace bench
