// The scan that argmax, select_tokens and verify_draft share: its tile, and its blocks per row.
#pragma once

#include "decodekit/grid/argmax.hpp"
#include "decodekit/schedule/batches.hpp"
#include "decodekit/schedule/rows.hpp"

namespace decodekit::detail {

struct ScanSplit {
  uint32_t parts;
  /// Whether all the blocks fit on the device at once.
  bool is_one_wave;
};

/// Clusters leave some room unused, since each must fit within one group of processors.
template <class Kernel>
uint32_t wave_of(const DeviceFacts& facts) {
  return std::max(resident_blocks<Kernel>(facts) * 7 / 8, 1U);
}

/// Gives each row the blocks for one wave if few passes fill it, and else many short waves.
template <class Kernel>
ScanSplit split_scan(RowShape shape, bool looks_up, uint32_t max_parts, const DeviceFacts& facts) {
  const uint32_t wave = wave_of<Kernel>(facts);
  const uint32_t one_pass = blocks_to_cover<Kernel>(shape);
  const uint32_t fitting = wave / shape.rows;
  // The fewest blocks that need no more passes than `parts` do.
  const auto evened = [&](uint32_t parts) {
    return ceil_div(one_pass, ceil_div(one_pass, std::min(parts, max_parts)));
  };
  if (looks_up && !Kernel::kSkips && fitting / 2 < one_pass &&
      fitting / 2 * tuning::kMaxPassesInHalfAWave >= one_pass)
    return {evened(fitting / 2), true};
  if (fitting >= one_pass) {
    // Spare processors shorten the pass, as long as every block keeps half of its warps busy.
    const uint32_t parts = std::clamp(facts.processors / shape.rows, one_pass, 2 * one_pass - 1);
    return {std::min(parts, max_parts), true};
  }
  if (fitting * tuning::kMaxPassesInOneWave >= one_pass &&
      ceil_div(one_pass, ceil_div(one_pass, fitting)) * shape.rows >= wave * 9 / 10)
    return {evened(fitting), true};
  const uint64_t waves = uint64_t{one_pass} * shape.rows / resident_blocks<Kernel>(facts);
  const uint32_t passes =
      tuning::passes_in_many_waves(Kernel::kSkips, looks_up, Kernel::kDepth, waves);
  return {evened(ceil_div(one_pass, passes)), false};
}

/// Launches the scan of a job's rows.
template <class Queue, class Job>
class RowScan {
 public:
  /// With `keep_in_scratch` the results always go there, and one per row must fit.
  RowScan(Queue& queue, ScratchArena& arena, const Job& job, bool keep_in_scratch)
      : queue_(queue),
        facts_(queue.facts()),
        arena_(arena),
        job_(job),
        keep_in_scratch_(keep_in_scratch),
        batches_(job, InactiveMask::kFreesRow, facts_, arena, kResultBytesPerRow * job.positions),
        shape_(row_shape(job.logits.base, job.logits.stride, batches_.rows(), job.cols)) {}

  template <class Asked>
  Status launch() {
    if constexpr (kIsMasked) {
      if (batches_.need_token_map())
        return launch_long<TileOr<Asked, tuning::TokenMapTile<512, Bits>>, Masking::kTokenMap>();
    }
    if (has_short_rows(shape_, facts_)) {
      if constexpr (!kIsMasked) {
        if (shape_.bytes() > tuning::kBusyCallBytes &&
            tuning::fills_busy_team(shape_.row_bytes / kVectorBytes))
          return launch_short<TileOr<Asked, tuning::BusyShortRowTile<Bits>>>(1);
      }
      return launch_short<TileOr<Asked, tuning::ShortRowTile<Bits>>>(
          kIsMasked ? 1 : tuning::kMaxShortRowPasses);
    }
    if (wants_wide_blocks())
      return launch_long<TileOr<Asked, tuning::ScanTile<512, kIsMasked, Bits>>, kMasking>();
    // A transform leaves no registers to read deep.
    if constexpr (kIsMasked && !kIsTransforming<typename Job::Transform>) {
      if (job_.cols <= tuning::kNarrowScanColumns && has_many_rows(shape_, facts_))
        return launch_long<TileOr<Asked, tuning::NarrowScanTile>, kMasking>();
      if (wants_depth()) return launch_long<TileOr<Asked, tuning::DeepScanTile>, kMasking>();
    }
    return launch_long<TileOr<Asked, tuning::ScanTile<256, kIsMasked, Bits>>, kMasking>();
  }

  /// Where the scan has left results for another kernel to finish, if it has.
  [[nodiscard]] PartResults results() const { return results_; }

 private:
  using Bits = typename Job::Bits;
  static constexpr bool kIsMasked = std::is_same_v<decltype(Job::masks), MaskSource>;
  static constexpr Masking kMasking = kIsMasked ? Masking::kPlain : Masking::kNone;
  /// What translated masks leave of the scratch memory.
  static constexpr uint64_t kResultBytesPerRow = 8 * sizeof(Candidate);

  [[nodiscard]] bool uses_clusters() const { return facts_.max_cluster > 1 && !keep_in_scratch_; }

  /// They let a small cluster cover a whole vocabulary in a pass or two. Without clusters, one may
  /// spare a call its second launch.
  [[nodiscard]] bool wants_wide_blocks() const {
    if (shape_.row_bytes >= tuning::kWideTileRowBytes)
      return shape_.bytes() <= tuning::kFewRowsBytes;
    using Usual =
        ArgmaxKernel<Job, tuning::ScanTile<256, kIsMasked, Bits>, RowLength::kLong, kMasking>;
    return facts_.max_cluster == 1 && shape_.rows <= facts_.processors &&
           blocks_to_cover<Usual>(shape_) > 1;
  }

  [[nodiscard]] bool wants_depth() const {
    using Deep = ArgmaxKernel<Job, tuning::DeepScanTile, RowLength::kLong, kMasking>;
    const uint64_t one_pass = blocks_to_cover<Deep>(shape_);
    const uint64_t blocks = shape_.rows * ceil_div<uint64_t>(one_pass, Deep::kDepth);
    return 2 * one_pass > Deep::kDepth &&
           blocks >= tuning::min_deep_blocks(wave_of<Deep>(facts_)) &&
           tuning::gains_from_depth(shape_.rows * one_pass / resident_blocks<Deep>(facts_));
  }

  void keep_results(uint32_t parts) {
    results_ = {arena_.take<Candidate>(uint64_t{job_.positions} * parts), parts};
  }

  template <class TileShape>
  Status launch_short(uint32_t passes) {
    using Kernel = ArgmaxKernel<Job, TileShape, RowLength::kShort, kMasking>;
    const RowLaunch launch = short_rows_launch<Kernel>(shape_, facts_, passes);
    if (keep_in_scratch_) keep_results(1);
    return batches_.launch<Kernel>(queue_, launch.grid, {launch.plan, results_, job_});
  }

  /// The most blocks that can share a row, or that should.
  template <class Kernel>
  [[nodiscard]] uint32_t max_parts() const {
    if (uses_clusters()) return facts_.max_cluster;
    if (!keep_in_scratch_ &&
        blocks_to_cover<Kernel>(shape_) <= tuning::max_passes_in_one_block(kIsMasked))
      return 1;
    return static_cast<uint32_t>(
        std::clamp<uint64_t>(arena_.room_for<Candidate>() / job_.positions, 1, kMaxArgmaxParts));
  }

  template <class TileShape, Masking Kind>
  Status launch_long() {
    using Kernel = ArgmaxKernel<Job, TileShape, RowLength::kLong, Kind>;
    const ScanSplit split =
        split_scan<Kernel>(shape_, job_.logits.indirect, max_parts<Kernel>(), facts_);
    const uint32_t parts = split.parts;
    if (keep_in_scratch_ || (parts > 1 && !uses_clusters())) keep_results(parts);
    constexpr uint32_t kFreeChunks =
        tuning::kIdleMemoryBytes / (Kernel::kVectors * kWarpLanes * kVectorBytes);
    RowPlan plan{};
    // Past the first wave a load follows at once, and a prefetch only slows it.
    plan.prefetching_groups = resident_groups<Kernel>(facts_, parts);
    plan.prefetched_chunks = !Kernel::kSkips     ? kAllBits
                             : split.is_one_wave ? kFreeChunks / shape_.rows
                                                 : 0;
    return batches_.launch<Kernel>(queue_, {shape_.rows, parts, uses_clusters() && parts > 1},
                                   {plan, results_, job_});
  }

  Queue& queue_;
  const DeviceFacts& facts_;
  ScratchArena& arena_;
  const Job& job_;
  bool keep_in_scratch_;
  Batches batches_;
  /// That of one batch.
  RowShape shape_;
  PartResults results_{};
};

}  // namespace decodekit::detail
