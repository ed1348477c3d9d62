#include "cpu/logits.hpp"

namespace bench {

Measured measure_argmax(Context& context, const CpuLogitsCase& input) {
  const auto measure = [&](auto element) -> Measured {
    const LogitSets<decltype(element)> logits{context, input};
    auto* tokens = context.output.hold<int32_t>(input.rows);
    const Call argmax = [&](std::size_t set) {
      must(dk::argmax(context.queue, logits.view(set), dk::Span{tokens, input.rows}));
    };
    argmax(0);
    for (std::size_t i = 0; i < input.rows; ++i)
      must(tokens[i] == logits.winner(0, i, [](std::size_t) { return true; }), "a token is wrong");
    return {logits.time(context, {{"decodekit", argmax}, {"floor", logits.plain_read()}}),
            logits.active_bytes()};
  };
  if (input.dtype == Dtype::kInt32) return measure(int32_t{});
  if (input.dtype == Dtype::kFp8E4M3) return measure(dk::Float8E4M3{});
  if (input.dtype == Dtype::kFp8E5M2) return measure(dk::Float8E5M2{});
  return with_dtype(input.dtype, measure);
}

}  // namespace bench
