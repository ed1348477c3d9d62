#pragma once

#include "decodekit/grid/stream_popcount.hpp"
#include "decodekit/grid/vertical_popcount.hpp"
#include "decodekit/schedule/launch.hpp"
#include "decodekit/schedule/tuning.hpp"

namespace decodekit::detail {

/// Zeroes what the counting kernel will add to.
template <class Queue>
Status clear_counts(Queue& queue, PopcountJob job, bool adds_partials) {
  if (job.add_to_totals && !adds_partials) return {};
  if (!adds_partials) job.partials = {};
  return queue.template launch<ClearKernel>(
      {ceil_div(job.bits.cols, ClearKernel::kThreads),
       std::clamp(job.partials.tiles, 1U, 4 * queue.facts().processors)},
      job);
}

/// Without partials, all the rows count as one tile.
inline uint32_t tile_height(const PopcountJob& job) {
  const uint32_t rows = std::max(job.bits.rows, 1U);
  return job.partials.counts == nullptr ? rows : std::min(job.partials.rows_per_tile, rows);
}

inline bool is_row_major(const BitGrid<const uint32_t>& bits) {
  return bits.word_stride < bits.row_stride && words_per_row(bits) > 1;
}

/// A tile is one piece of any height, and without partials a piece has a row for each lane.
template <class TileShape>
PopcountPlan plan_whole_tiles(const PopcountJob& job) {
  PopcountPlan plan{};
  plan.piece_rows = kWarpLanes;
  if (job.partials.counts != nullptr) {
    plan.piece_rows = tile_height(job);
    plan.partials =
        job.partials.tile_stride == 1 ? PartialStores::kByColumn : PartialStores::kByTile;
  }
  plan.band_rows = PopcountKernel<TileShape>::kWarpPieces * plan.piece_rows;
  plan.parts = std::max(ceil_div(job.bits.rows, TileShape::kWarps * plan.band_rows), 1U);
  return plan;
}

/// Cuts a tile into as short pieces as one block can count.
template <class TileShape>
PopcountPlan plan_short_pieces(const PopcountJob& job) {
  const uint32_t height = tile_height(job);
  if (job.partials.counts == nullptr || height <= kWarpLanes)
    return plan_whole_tiles<TileShape>(job);
  constexpr uint32_t kWarpRows = PopcountKernel<TileShape>::kWarpPieces * kWarpLanes;
  const uint32_t steps = ceil_div(height, floor_power_of_two(TileShape::kWarps) * kWarpRows);
  PopcountPlan plan{};
  plan.partials = PartialStores::kSummed;
  plan.piece_rows = steps * kWarpLanes;
  plan.band_rows = height;
  plan.band_shift = binary_digits((height - 1) / (steps * kWarpRows));
  plan.parts = ceil_div(job.partials.tiles, TileShape::kWarps >> plan.band_shift);
  return plan;
}

template <class TileShape, class Queue>
Status launch_popcount(Queue& queue, const PopcountJob& job, PopcountPlan plan) {
  plan.adds_totals = job.add_to_totals || plan.parts > queue.facts().max_cluster;
  if (plan.adds_totals) DECODEKIT_TRY(clear_counts(queue, job, false));
  return queue.template launch<PopcountKernel<TileShape>>(
      {words_per_row(job.bits), plan.parts, !plan.adds_totals && plan.parts > 1}, {plan, job});
}

/// The most warps that a crew may have.
template <class Kernel>
uint32_t widest_crew(const PopcountJob& job, uint32_t processors) {
  if (!is_row_major(job.bits) && job.partials.tile_stride <= 1) return 1;
  // The additions to a total queue up. That shows in a short call, and narrow crews make fewer.
  const uint64_t words = words_per_row(job.bits);
  const bool is_short = job.bits.rows * words <= uint64_t{processors} * tuning::kShortStreamWords;
  return is_short && Kernel::kPieces > 1 && words <= Kernel::kWarps ? 2 : Kernel::kWarps;
}

/// Cuts the rows into pieces, and deals them out to at most `runs` runs.
template <class Kernel>
void cut_into_runs(StreamPlan& plan, const PopcountJob& job, uint32_t runs) {
  const PartialGrid& partials = job.partials;
  const uint32_t tiles = std::max(partials.tiles, 1U);
  plan.tile_rows = plan.piece_rows = tile_height(job);
  if (Kernel::kPieces == 1 && plan.tile_rows > Kernel::kStepRows) {
    const uint32_t share =
        round_up(ceil_div(plan.tile_rows, std::max(runs / tiles, 1U)), kWarpLanes);
    plan.piece_rows =
        std::min(std::clamp(share, Kernel::kStepRows / 2, Kernel::kMaxPieceRows), plan.tile_rows);
  }
  plan.pieces_per_tile = ceil_div(plan.tile_rows, plan.piece_rows);
  plan.pieces = tiles * plan.pieces_per_tile;
  plan.run_pieces = round_up(ceil_div(plan.pieces, runs), Kernel::kPieces);
  plan.runs_are_aligned = address_of(partials.counts) % kSectorBytes == 0 &&
                          partials.col_stride % kSectorCounts == 0 &&
                          plan.run_pieces % kSectorCounts == 0;
}

template <class Kernel, class Queue>
Status launch_stream(Queue& queue, const PopcountJob& job) {
  const uint32_t words = words_per_row(job.bits);
  const uint32_t parts = ceil_div(words, widest_crew<Kernel>(job, queue.facts().processors));
  StreamPlan plan{};
  plan.reads_across_words = is_row_major(job.bits);
  plan.crew_warps = ceil_div(words, parts);
  plan.crews = Kernel::kWarps / plan.crew_warps;
  // One wave, except that blocks which share sectors of short tiles' partials must not drift apart.
  const bool has_short_runs = Kernel::kPieces > 1 && job.partials.tile_stride > 1;
  const uint32_t wave = resident_blocks<Kernel>(queue.facts());
  const uint32_t max_groups = has_short_runs ? wave : std::max(wave / parts, 1U);
  cut_into_runs<Kernel>(plan, job, max_groups * plan.crews);

  const uint32_t groups = ceil_div(plan.pieces, plan.run_pieces * plan.crews);
  const bool adds_partials = job.partials.counts != nullptr && plan.pieces_per_tile > 1;
  plan.adds_totals = job.add_to_totals || groups > 1;
  if (plan.adds_totals || adds_partials) DECODEKIT_TRY(clear_counts(queue, job, adds_partials));
  return queue.template launch<Kernel>({groups, parts}, {plan, job});
}

/// A tile takes a few steps of the shallowest kernel that it can, since rows past its end are
/// waste.
template <class Queue>
Status stream_popcount(Queue& queue, const PopcountJob& job) {
  using Shallow = StreamPopcountKernel<tuning::StreamTile, 1, uint8_t>;
  using Middling = StreamPopcountKernel<tuning::StreamTile, 4, uint16_t>;
  using Deep =
      StreamPopcountKernel<tuning::DeepStreamTile, tuning::DeepStreamTile::kItems, uint16_t>;
  const uint32_t height = tile_height(job);
  if (height <= 2 * Shallow::kStepRows) return launch_stream<Shallow>(queue, job);
  if (height <= 5 * Middling::kStepRows) return launch_stream<Middling>(queue, job);
  return launch_stream<Deep>(queue, job);
}

/// Whether latency matters more than that PopcountKernel reads row-major sectors only in part.
inline bool is_small(const BitGrid<const uint32_t>& bits, uint32_t processors) {
  const uint64_t words = words_per_row(bits);
  const uint64_t waste = is_row_major(bits) ? std::min<uint64_t>(words, kWarpLanes) : 1;
  return bits.rows * words * waste <= uint64_t{processors} * tuning::kSmallPopcountWords;
}

/// Whether the cache makes up for reading row-major sectors in part. Short tiles, whose partials
/// outweigh their words, leave room for more such waste.
inline bool has_few_words(const PopcountJob& job, uint32_t processors) {
  const uint64_t words = words_per_row(job.bits);
  const uint32_t height = tile_height(job);
  const uint64_t cached = tuning::cached_popcount_words(words <= 4 && height <= kWarpLanes);
  return words <= (height < kWarpLanes ? 16 : 4) && job.bits.rows * words <= processors * cached;
}

/// Takes the smallest tile that costs no more steps, launches or waves than the largest.
template <class Asked, class Queue>
Status launch_small_popcount(Queue& queue, const PopcountJob& job, bool keeps_tiles_whole) {
  using Tiny = TileOr<Asked, tuning::TinyPopcountTile>;
  using Small = TileOr<Asked, tuning::SmallPopcountTile>;
  using Large = TileOr<Asked, tuning::LargePopcountTile>;
  const DeviceFacts& facts = queue.facts();
  const auto plan_for = [&](auto tile) {
    using TileShape = decltype(tile);
    return keeps_tiles_whole ? plan_whole_tiles<TileShape>(job) : plan_short_pieces<TileShape>(job);
  };
  const PopcountPlan tiny_plan = plan_for(Tiny{});
  const PopcountPlan small_plan = plan_for(Small{});
  const PopcountPlan large_plan = plan_for(Large{});
  if (tiny_plan.piece_rows == large_plan.piece_rows && tiny_plan.parts == 1) {
    return launch_popcount<Tiny>(queue, job, tiny_plan);
  }
  const bool costs_a_launch =
      small_plan.parts > facts.max_cluster && large_plan.parts <= facts.max_cluster;
  const bool is_crowded = small_plan.parts * words_per_row(job.bits) > 2 * facts.processors;
  if (small_plan.piece_rows == large_plan.piece_rows && !costs_a_launch && !is_crowded) {
    return launch_popcount<Small>(queue, job, small_plan);
  }
  return launch_popcount<Large>(queue, job, large_plan);
}

template <class Asked, class Queue>
Status schedule(Queue& queue, const PopcountJob& job) {
  using Small = TileOr<Asked, tuning::SmallPopcountTile>;
  using Large = TileOr<Asked, tuning::LargePopcountTile>;
  const DeviceFacts& facts = queue.facts();
  if (is_small(job.bits, facts.processors)) {
    // Short pieces have the least latency, but take more blocks and scatter their stores.
    const bool has_few_partials = uint64_t{job.partials.tiles} * job.bits.cols <=
                                  uint64_t{facts.processors} * tuning::kMaxSummedPartials;
    const bool keeps_tiles_whole =
        tile_height(job) <= 2 * kWarpLanes &&
        (!has_few_partials || plan_short_pieces<Small>(job).parts > facts.max_cluster);
    if (keeps_tiles_whole ||
        (has_few_partials && plan_short_pieces<Large>(job).piece_rows <= tuning::kMaxPieceRows)) {
      return launch_small_popcount<Asked>(queue, job, keeps_tiles_whole);
    }
  }
  // Here a block stores longer stretches of a column's partials than a stream's bursts are.
  if ((!is_row_major(job.bits) || has_few_words(job, facts.processors)) &&
      job.partials.tile_stride == 1 && tile_height(job) <= tuning::kMaxPieceRows) {
    using Huge = TileOr<Asked, tuning::HugePopcountTile>;
    const uint64_t words = uint64_t{job.bits.rows} * words_per_row(job.bits);
    if (words > uint64_t{facts.processors} * tuning::kSmallPopcountWords)
      return launch_popcount<Huge>(queue, job, plan_whole_tiles<Huge>(job));
    return launch_popcount<Large>(queue, job, plan_whole_tiles<Large>(job));
  }
  return stream_popcount(queue, job);
}

}  // namespace decodekit::detail
