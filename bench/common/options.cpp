#include "common/options.hpp"

#include <getopt.h>

#include <algorithm>
#include <charconv>

#include "common/cases.hpp"
#include "common/must.hpp"

namespace bench {
namespace {

constexpr const char* kSharedUsage = R"(
  --json        print JSON instead of a table
  --sweep SEED  time random shapes and forms instead of the published ones
  --cases N     how many of those for each operation (40)
The operations are named as in the library.)";

}  // namespace

CommandLine::CommandLine(std::string usage) : usage_(std::move(usage) + kSharedUsage) {}

void CommandLine::parse(int count, char** arguments, std::vector<Own> options,
                        std::initializer_list<std::string> other_names) {
  options.push_back({"json", false, [&](const char*) { as_json = true; }});
  options.push_back({"sweep", true, [&](const char* text) { seed = number(text); }});
  options.push_back({"cases", true, [&](const char* text) { cases = number(text, 1, 10'000); }});
  std::vector<option> known(options.size() + 1);
  std::ranges::transform(options, known.begin(), [](const Own& own) {
    return option{own.name, own.has_value ? required_argument : no_argument, nullptr, 0};
  });
  for (int which = 0, found = 0;
       (found = getopt_long(count, arguments, "", known.data(), &which)) != -1;) {
    require(found == 0);
    options[static_cast<std::size_t>(which)].take(optarg);
  }
  operations_.assign(arguments + optind, arguments + count);
  for (const std::string& name : operations_)
    require(std::ranges::contains(kOperationNames, name) ||
            std::ranges::contains(other_names, name));
}

int CommandLine::number(std::string_view text, int least, int most) const {
  int value = 0;
  const char* const end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value);
  require(error == std::errc{} && stop == end && value >= least && value <= most);
  return value;
}

bool CommandLine::wants(const std::string& operation) const {
  return operations_.empty() || std::ranges::contains(operations_, operation);
}

void CommandLine::require(bool condition) const { example::must(condition, usage_.c_str()); }

}  // namespace bench
