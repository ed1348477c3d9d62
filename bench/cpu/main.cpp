// Times each operation on one thread, beside a floor that moves the bytes that it must.
#include "common/options.hpp"
#include "cpu/context.hpp"

using namespace bench;

namespace {

constexpr const char* kUsage = R"(usage: bench_cpu [OPTION...] [OPERATION...]
  --megabytes N the memory that a case's inputs fill, from 16 to 1024 (256)
  --repeats N   how many timings to take the least of (7)
  --baseline    use no more than SSE2
  --avx2        use no more than AVX2)";

Measured measure(Context& context, const CpuLogitsCase& input) {
  constexpr std::array kMeasures{measure_argmax, measure_select, measure_fill, measure_gather,
                                 measure_verify};
  return kMeasures.at(static_cast<std::size_t>(input.operation))(context, input);
}

CpuCases swept_cases(unsigned seed, int count, std::size_t cold_bytes) {
  const Cases drawn = random_cases(seed, count, cold_bytes / 2);
  return {{drawn.logits.begin(), drawn.logits.end()}, drawn.experts};
}

}  // namespace

int main(int count, char** arguments) {
  using dk::cpu::InstructionSet;
  Context context;
  CommandLine line{kUsage};
  const auto limit_to = [&](InstructionSet widest) {
    return [&context, widest](const char*) { context.queue.limit_instruction_set(widest); };
  };
  line.parse(
      count, arguments,
      {{"megabytes", true,
        [&](const char* text) {
          context.cold_bytes = static_cast<std::size_t>(line.number(text, 16, 1024)) << 20;
        }},
       {"repeats", true, [&](const char* text) { context.repeats = line.number(text, 1, 1000); }},
       {"baseline", false, limit_to(InstructionSet::kBaseline)},
       {"avx2", false, limit_to(InstructionSet::kAvx2)}});

  Report report{std::string{"CPU, one thread, "} + name_of(context.queue.instruction_set()),
                line.as_json};
  const auto add = [&](Result result, const Measured& measured) {
    result.times = measured.times;
    result.bytes = measured.floor_bytes;
    report.add(std::move(result));
  };
  const CpuCases cases = line.seed ? swept_cases(*line.seed, line.cases, context.cold_bytes)
                                   : published_cpu_cases(context.cold_bytes);
  for (const CpuLogitsCase& input : cases.logits) {
    if (!line.wants(name_of(input.operation))) continue;
    constexpr std::array kExtras{"", ", shuffled", ", transform"};
    Result result = result_for(input);
    result.input += kExtras.at(static_cast<std::size_t>(input.extra));
    add(result, measure(context, input));
  }
  for (const ExpertsCase& input : cases.experts) {
    if (line.wants(name_of(input.operation)))
      add(result_for(input), measure_experts(context, input));
  }
  report.finish();
}
