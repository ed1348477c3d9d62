#include "cpu/logits.hpp"
#include "cpu/masks.hpp"

namespace bench {

Measured measure_fill(Context& context, const CpuLogitsCase& input) {
  return with_dtype(input.dtype, [&](auto element) -> Measured {
    using T = decltype(element);
    const LogitSets<T> logits{context, input};
    const Masks masks{input};
    const Call fill = [&](std::size_t set) {
      must(dk::masked_fill(context.queue, logits.view(set), masks.view(), masks.vocabulary()));
    };
    fill(0);
    std::size_t rows = 0;
    std::size_t written = 0;
    uint32_t differences = 0;
    for (std::size_t position = 0; position < input.rows; ++position) {
      const T* row = logits.row(position);
      for (std::size_t col = 0; col < input.cols; ++col) {
        const std::array choices{dk::lowest<T>(), logits.original(row + col)};
        const bool stays = !logits.is_active(position) || masks.allows(position, col);
        differences |= dk::order_key(row[col]) ^ dk::order_key(choices[stays ? 1 : 0]);
      }
      if (!logits.is_active(position)) continue;
      ++rows;
      written += masks.line_bytes(position, row, false);
    }
    must(differences == 0, "a logit is wrong");

    written = std::min(written, logits.active_bytes());
    const Call floor = [&](std::size_t set) {
      masks.read(rows);
      move_bytes(nullptr, 0, logits.cells(set), written);
    };
    return {logits.time(context,
                        {{"decodekit", fill}, {"floor", floor}, {"read", logits.plain_read()}}),
            masks.bytes(rows) + written};
  });
}

}  // namespace bench
