#include "cuda/logits.cuh"

namespace bench {

template <class T, class Out>
void measure_gather_of(Measurement& measurement, const LogitsCase& input) {
  const LogitSets<T> logits{input};
  const std::size_t cells = input.rows * input.cols;
  const Array<Out> out{logits.sets * cells};
  const Call call = [&](std::size_t set) {
    must(dk::gather_rows(measurement.queue(), logits.view(set), logits.map(),
                         dk::Matrix{out.data() + set * cells, input.rows, input.cols}));
  };
  call(0);
  check_each(cells, [copy = out.data(), from = logits.cells(),
                     at = logits.positions] __device__(std::size_t i) {
    const float original = from[at.place(i / at.cols, i % at.cols)];
    return static_cast<float>(copy[i]) == (at.is_active(i / at.cols) ? original : 0.0F);
  });

  measurement.time_decodekit(logits.sets, call);
  measurement.time_floor(logits.sets, logits.bytes(), cells * sizeof(Out));
}

void measure_gather(Measurement& measurement, const LogitsCase& input) {
  with_dtype(input.dtype, [&](auto zero) {
    using T = decltype(zero);
    (input.column_form == ColumnForm::kWidened ? measure_gather_of<T, float>
                                               : measure_gather_of<T, T>)(measurement, input);
  });
}

}  // namespace bench
