// The command line of a benchmark that can draw random cases.
#pragma once

#include <getopt.h>

#include <functional>
#include <optional>

#include "common/cases.hpp"
#include "common/must.hpp"

namespace bench {

class CommandLine {
 public:
  /// An option of one program. `take` gets its value, or null if it has none.
  struct Own {
    const char* name;
    bool has_value;
    std::function<void(const char*)> take;
  };

  explicit CommandLine(std::string usage) : usage_(std::move(usage) + kSharedUsage) {}

  /// `other_names` may stand among the operations.
  void parse(int count, char** arguments, std::vector<Own> options,
             std::initializer_list<std::string> other_names = {}) {
    options.push_back({"json", false, [&](const char*) { as_json = true; }});
    options.push_back({"sweep", true, [&](const char* text) { seed = number(text); }});
    options.push_back({"cases", true, [&](const char* text) { cases = number(text, 1, 10'000); }});
    std::vector<option> known(options.size() + 1);
    std::transform(options.begin(), options.end(), known.begin(), [](const Own& own) {
      return option{own.name, own.has_value ? required_argument : no_argument, nullptr, 0};
    });
    for (int which = 0, found = 0;
         (found = getopt_long(count, arguments, "", known.data(), &which)) != -1;) {
      require(found == 0);
      options[static_cast<std::size_t>(which)].take(optarg);
    }
    operations_.assign(arguments + optind, arguments + count);
    for (const std::string& name : operations_)
      require(holds(kOperationNames, name) || holds(other_names, name));
  }

  /// Ends the program with its usage unless the text is a number in the range.
  int number(const char* text, int least = 0, int most = INT32_MAX) const {
    char* end = nullptr;
    const long value = std::strtol(text, &end, 10);
    require(end != text && *end == '\0' && value >= least && value <= most);
    return static_cast<int>(value);
  }

  [[nodiscard]] bool wants(const std::string& operation) const {
    return operations_.empty() || holds(operations_, operation);
  }

  bool as_json = false;
  std::optional<unsigned> seed;
  int cases = 40;

 private:
  static constexpr const char* kSharedUsage = R"(
  --json        print JSON instead of a table
  --sweep SEED  time random shapes and forms instead of the published ones
  --cases N     how many of those for each operation (40)
The operations are named as in the library.)";

  template <class Names>
  static bool holds(const Names& names, const std::string& name) {
    return std::find(names.begin(), names.end(), name) != names.end();
  }

  void require(bool condition) const { example::must(condition, usage_.c_str()); }

  std::string usage_;
  std::vector<std::string> operations_;
};

}  // namespace bench
