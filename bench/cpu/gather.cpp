#include "cpu/logits.hpp"

namespace bench {
namespace {

template <class T>
uint32_t fp32_bits(T value) {
  return dk::format::widen(dk::FormatOf<T>{}, dk::detail::bit_cast<dk::BitsOf<T>>(value));
}

template <class T, class Out>
Measured measure(Context& context, const CpuLogitsCase& input) {
  const LogitSets<T> logits{context, input};
  Out* out = context.output.hold<Out>(logits.sets * logits.set_size);
  const Call gather = [&](std::size_t set) {
    must(dk::gather_rows(context.queue, logits.view(set), logits.map(),
                         dk::Matrix{out + set * logits.set_size, input.rows, input.cols}));
  };
  gather(0);
  uint32_t differences = 0;
  for (std::size_t position = 0; position < input.rows; ++position) {
    const T* row = logits.row(0, position);
    for (std::size_t col = 0; col < input.cols; ++col) {
      differences |= fp32_bits(out[position * input.cols + col]) ^
                     (logits.is_active(position) ? fp32_bits(row[col]) : 0);
    }
  }
  must(differences == 0, "a copy is wrong");

  const std::size_t read = logits.active_bytes();
  const std::size_t written = input.rows * input.cols * sizeof(Out);
  const Call floor = [&](std::size_t set) {
    move_bytes(logits.cells(set), read, out + set * logits.set_size, written);
  };
  return {logits.time(context, {{"decodekit", gather}, {"floor", floor}}), read + written};
}

}  // namespace

Measured measure_gather(Context& context, const CpuLogitsCase& input) {
  return with_dtype(input.dtype, [&](auto element) {
    using T = decltype(element);
    return input.column_form == ColumnForm::kWidened ? measure<T, float>(context, input)
                                                     : measure<T, T>(context, input);
  });
}

}  // namespace bench
