// Following a token map costs two loads per logit. A large call translates its masks into scratch
// memory instead, in as many batches of rows as that takes. Any other call is one batch.
#pragma once

#include "decodekit/core/span.hpp"
#include "decodekit/schedule/translate_masks.hpp"

namespace decodekit::detail {

class Batches {
 public:
  /// Leaves at least `reserved` bytes of the scratch memory.
  template <class Job>
  Batches(const Job& job, InactiveMask inactive, const DeviceFacts& facts, ScratchArena& arena,
          uint64_t reserved)
      : rows_(job.positions) {
    if constexpr (kHasMasks<Job>) {
      has_map_ = is_given(job.masks.map.offsets);
      if (!has_map_ || job.positions == 0 || job.cols == 0) return;
      const uint32_t words = ceil_div(job.masks.first_column % kWordBits + job.cols, kWordBits);
      const uint32_t stride = round_up(words, tuning::TranslateTile::kItems);
      // The words are stored as vectors, and aligning them may skip some bytes.
      reserved += kVectorBytes;
      const uint64_t room = arena.room_for<char>() - std::min(reserved, arena.room_for<char>());
      const uint64_t fitting = room / (stride * sizeof(uint32_t) + sizeof(int64_t));
      if (fitting == 0) return;
      const auto rows = static_cast<uint32_t>(
          ceil_div<uint64_t>(job.positions, ceil_div<uint64_t>(job.positions, fitting)));
      if (!tuning::is_worth_translating(rows, job.cols, inactive == InactiveMask::kFreesRow,
                                        facts.processors))
        return;

      rows_ = rows;
      translation_.cols = job.cols;
      translation_.words = arena.take<uint32_t>(uint64_t{rows} * stride, kVectorBytes);
      translation_.stride = stride;
      translation_.index = job.masks.rows.indirect ? arena.take<int32_t>(rows) : nullptr;
      translation_.inactive = inactive;
      translation_.error_word = job.error_word;
      translation_.masks = job.masks;
      translation_.logits = {job.logits.indirect, job.logits.rows, job.logits.map};
    }
  }

  /// The rows of a batch.
  [[nodiscard]] uint32_t rows() const { return rows_; }

  /// Whether the kernel has to follow a token map itself.
  [[nodiscard]] bool need_token_map() const { return has_map_ && translation_.words == nullptr; }

  /// `grid` covers one batch, and `params` describes the whole job.
  template <class Kernel, class Queue>
  Status launch(Queue& queue, Grid grid, typename Kernel::Params params) const {
    params.plan.last_wave =
        distance_to(grid.groups, resident_groups<Kernel>(queue.facts(), grid.parts));
    if constexpr (kHasMasks<decltype(params.job)>) {
      if (translation_.words != nullptr) return launch_translated<Kernel>(queue, grid, params);
    }
    return queue.template launch<Kernel>(grid, params);
  }

 private:
  template <class Job>
  static constexpr bool kHasMasks = std::is_same_v<decltype(Job::masks), MaskSource>;

  template <class Kernel, class Queue>
  Status launch_translated(Queue& queue, Grid grid, typename Kernel::Params params) const {
    const uint32_t positions = params.job.positions;
    TranslateJob batch = translation_;
    for (uint32_t first = 0; first < positions; first += rows_) {
      batch.first_position = params.plan.first_position = first;
      batch.positions = params.job.positions = std::min(first + rows_, positions);
      params.job.masks = translated_masks(first);
      DECODEKIT_TRY(translate_masks(queue, batch));
      DECODEKIT_TRY(queue.template launch<Kernel>(grid, params));
    }
    return {};
  }

  /// The map stays, since it still turns a winning column into its token.
  [[nodiscard]] MaskSource translated_masks(uint32_t first_position) const {
    MaskSource masks = translation_.masks;
    masks.tokens = masks.first_column + translation_.cols;
    masks.rows = {};
    masks.rows.base = rewound(translation_.words, masks.first_column / kWordBits);
    masks.rows.stride = translation_.stride;
    masks.rows.rows = rows_;
    masks.rows.indirect = translation_.index != nullptr;
    if (masks.rows.indirect) {
      masks.rows.map.index.narrow = rewound(translation_.index, first_position);
    } else {
      masks.rows.map.step = -int64_t{first_position};
    }
    return masks;
  }

  uint32_t rows_;
  bool has_map_ = false;
  TranslateJob translation_{};
};

}  // namespace decodekit::detail
