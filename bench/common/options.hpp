// The command line of a benchmark that can draw random cases.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

class CommandLine {
 public:
  /// An option of one program. `take` gets its value, or null if it has none.
  struct Own {
    const char* name;
    bool has_value;
    std::function<void(const char*)> take;
  };

  explicit CommandLine(std::string usage);

  /// `other_names` may stand among the operations.
  void parse(int count, char** arguments, std::vector<Own> options,
             std::initializer_list<std::string> other_names = {});

  /// Ends the program with its usage unless the text is a number in the range.
  [[nodiscard]] int number(std::string_view text, int least = 0, int most = INT32_MAX) const;

  [[nodiscard]] bool wants(const std::string& operation) const;

  bool as_json = false;
  std::optional<unsigned> seed;
  int cases = 40;

 private:
  void require(bool condition) const;

  std::string usage_;
  std::vector<std::string> operations_;
};

}  // namespace bench
