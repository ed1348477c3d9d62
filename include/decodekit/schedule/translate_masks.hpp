#pragma once

#include "decodekit/grid/translate_masks.hpp"
#include "decodekit/schedule/launch.hpp"
#include "decodekit/schedule/tuning.hpp"

namespace decodekit::detail {

struct TranslateLaunch {
  Grid grid;
  TranslatePlan plan;
};

/// Gives a block as many columns as would leave a little of one window free, if their tokens were
/// spread evenly.
template <class Kernel>
TranslateLaunch plan_translation(const TranslateJob& job, const DeviceFacts& facts) {
  const uint64_t columns = job.masks.first_column + job.cols;
  const uint64_t tokens = std::max(job.masks.tokens, 1U);
  const uint64_t fitting_words = Kernel::kThreads * 15 / 16 * columns / tokens;
  const auto warps = static_cast<uint32_t>(
      std::clamp<uint64_t>(fitting_words / Kernel::kItems, 1, Kernel::kWarps));
  const uint32_t words = warps * Kernel::kItems;
  const Grid grid{ceil_div(job.stride, words),
                  ceil_div(job.positions - job.first_position, Kernel::kRows)};
  const bool is_one_wave = uint64_t{grid.groups} * grid.parts <= resident_blocks<Kernel>(facts);
  const auto spread =
      static_cast<uint32_t>(std::min<uint64_t>(words * tokens / columns, Kernel::kThreads));
  return {grid, {warps, is_one_wave, spread}};
}

template <class Queue>
Status translate_masks(Queue& queue, const TranslateJob& job) {
  using Small = TranslateKernel<tuning::SmallTranslateTile>;
  using Large = TranslateKernel<tuning::TranslateTile>;
  const TranslateLaunch small = plan_translation<Small>(job, queue.facts());
  if (small.plan.is_one_wave) return queue.template launch<Small>(small.grid, {small.plan, job});
  const TranslateLaunch large = plan_translation<Large>(job, queue.facts());
  return queue.template launch<Large>(large.grid, {large.plan, job});
}

}  // namespace decodekit::detail
