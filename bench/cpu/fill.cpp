#include "cpu/masks.hpp"

namespace bench {

Measured measure_fill(Context& context, const CpuLogitsCase& input) {
  return with_dtype(input.dtype, [&](auto element) -> Measured {
    using T = decltype(element);
    const LogitSets<T> logits{context, input};
    Masks masks{input, logits.cycle, logits.sets};
    const Call fill = [&](std::size_t set) {
      must(dk::masked_fill(context.queue, logits.view(set), masks.view(set), masks.vocabulary()));
    };
    uint32_t differences = 0;
    for (std::size_t set = 0; set < logits.cycle; ++set) {
      fill(set);
      for (std::size_t position = 0; position < input.rows; ++position) {
        const T* row = logits.row(set, position);
        for (std::size_t col = 0; col < input.cols; ++col) {
          const std::array choices{dk::lowest<T>(), logits.original(row + col)};
          const bool stays = !logits.is_active(position) || masks.allows(set, position, col);
          differences |= dk::order_key(row[col]) ^ dk::order_key(choices[stays ? 1 : 0]);
        }
        if (logits.is_active(position)) masks.count(set, position, row);
      }
    }
    must(differences == 0, "a logit is wrong");
    return masks.time(context, logits, fill);
  });
}

}  // namespace bench
