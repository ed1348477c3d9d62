// The cases of the CPU benchmarks.
#pragma once

#include "common/cases.hpp"

namespace bench {

/// What only the published CPU cases vary.
enum class Extra : uint8_t {
  kNone,
  /// The index list is in no order.
  kShuffled,
  /// select_tokens takes a transform.
  kTransform
};

struct CpuLogitsCase : LogitsCase {
  CpuLogitsCase(const LogitsCase& shared, Extra added = Extra::kNone)
      : LogitsCase(shared), extra(added) {}

  Extra extra;
};

struct CpuCases {
  std::vector<CpuLogitsCase> logits;
  std::vector<ExpertsCase> experts;
};

/// The cases of docs/cpu.md. All but those on expert ids have `bytes` of input.
CpuCases published_cpu_cases(std::size_t bytes);

}  // namespace bench
