// Times every operation on a GPU, beside CUB and the memory floor.
#include "common/options.hpp"
#include "cuda/measure.cuh"

using namespace bench;

namespace {

constexpr const char* kUsage =
    R"(usage: bench_cuda [--json] [--sweep SEED] [--cases N] [OPERATION...]
  context       as an operation, times calls behind a GEMM and on the host)";

constexpr std::size_t kMaxCaseBytes = 2'000'000'000;

void measure(Measurement measurement, const LogitsCase& input) {
  if (input.operation == Operation::kArgmax) return measure_argmax(measurement, input);
  if (input.operation == Operation::kGather) return measure_gather(measurement, input);
  measure_masked(measurement, input);
}

void measure(Measurement measurement, const ExpertsCase& input) {
  measure_experts(measurement, input);
}

}  // namespace

int main(int count, char** arguments) {
  CommandLine options{kUsage};
  options.parse(count, arguments, {}, {"context"});
  Device device;
  Report report{Device::name(), options.as_json};
  const auto measure_all = [&](const auto& inputs) {
    for (const auto& input : inputs) {
      Result result = result_for(input);
      if (!options.wants(result.operation)) continue;
      measure({device, result, !options.seed}, input);
      report.add(std::move(result));
    }
  };
  const Cases cases =
      options.seed ? random_cases(*options.seed, options.cases, kMaxCaseBytes) : published_cases();
  measure_all(cases.logits);
  measure_all(cases.experts);
  if (!options.seed && options.wants("context")) measure_in_context(device, report);
  report.finish();
}
