// How the kernels over rows divide their work.
#pragma once

#include "decodekit/grid/row_work.hpp"
#include "decodekit/schedule/host_lists.hpp"
#include "decodekit/schedule/tuning.hpp"

namespace decodekit::detail {

/// The size of a job's rows.
struct RowShape {
  uint32_t rows;
  uint64_t row_bytes;
  /// Whether a row may have a head or a tail, which take a chunk of their own.
  bool may_have_edges;

  [[nodiscard]] double bytes() const { return rows * static_cast<double>(row_bytes); }
  [[nodiscard]] uint64_t vectors() const { return ceil_div<uint64_t>(row_bytes, kVectorBytes); }
};

/// Whether every row starts at a multiple of `alignment` bytes.
template <class Element>
bool rows_are_aligned(const Element* base, int64_t stride, uint64_t alignment) {
  return base != nullptr &&
         (address_of(base) | static_cast<uint64_t>(stride) * sizeof(Element)) % alignment == 0;
}

template <class Element>
RowShape row_shape(const Element* base, int64_t stride, uint32_t rows, uint64_t cols) {
  const uint64_t row_bytes = cols * sizeof(Element);
  return {
      rows, row_bytes,
      !rows_are_aligned(base, stride, kSectorBytes) || row_bytes % kVectorBytes != 0 || cols == 0};
}

inline bool has_many_rows(RowShape shape, const DeviceFacts& facts) {
  return shape.rows >= tuning::kManyRowsPerProcessor * facts.processors;
}

/// Whether a row is better off with a warp or less than with a block.
inline bool has_short_rows(RowShape shape, const DeviceFacts& facts) {
  return shape.row_bytes <=
         (has_many_rows(shape, facts) ? tuning::kManyShortRowBytes : tuning::kShortRowBytes);
}

struct RowLaunch {
  Grid grid;
  RowPlan plan;
};

/// Gives a row the lanes to take it in so many passes, and more if the device would be mostly idle.
template <class Kernel>
RowLaunch short_rows_launch(RowShape shape, const DeviceFacts& facts, uint32_t passes = 1) {
  const uint64_t vectors = shape.row_bytes / kVectorBytes;
  const uint64_t spare_lanes =
      uint64_t{facts.processors} * tuning::kSpareLanesPerProcessor / shape.rows;
  const uint64_t useful_lanes = std::max<uint64_t>(vectors, tuning::kLanesForEdges);
  RowPlan plan{};
  plan.prefetching_groups = kAllBits;
  plan.prefetched_chunks = 1;
  for (uint32_t lanes = 1; lanes < kWarpLanes; lanes *= 2, ++plan.team_shift) {
    const bool widens = 2 * lanes <= spare_lanes && lanes < useful_lanes;
    // A team that loads less than two sectors at a time cannot afford to be any narrower.
    const uint32_t reach =
        lanes * Kernel::kVectors * (lanes * kVectorBytes >= 2 * kSectorBytes ? passes : 1);
    if (reach >= vectors && !widens) break;
  }
  return {{ceil_div(shape.rows, Kernel::kThreads >> plan.team_shift)}, plan};
}

/// The blocks that cover a row in one pass.
template <class Kernel>
uint32_t blocks_to_cover(RowShape shape) {
  // Past this many, blocks loop. It keeps a row's chunk numbers within 32 bits.
  constexpr uint64_t kMaxBlocks = 4096;
  const uint64_t chunks = ceil_div<uint64_t>(shape.vectors(), Kernel::kVectors * kWarpLanes) +
                          (shape.may_have_edges ? 1 : 0);
  return static_cast<uint32_t>(
      std::min(ceil_div<uint64_t>(chunks, Kernel::kThreads / kWarpLanes), kMaxBlocks));
}

}  // namespace decodekit::detail
