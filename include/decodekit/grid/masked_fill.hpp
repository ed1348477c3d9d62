#pragma once

#include "decodekit/core/jobs/masked_fill.hpp"
#include "decodekit/grid/close_row.hpp"
#include "decodekit/grid/open_row.hpp"
#include "decodekit/warp/masked_fill.hpp"

namespace decodekit {
namespace detail {

template <class Bits, class TileShape, RowLength Length, Masking Kind>
struct FillKernel {
  static DECODEKIT_CONSTANT uint32_t kThreads = TileShape::kThreads;
  static DECODEKIT_CONSTANT uint32_t kVectors = masked_vectors<TileShape, Bits>();
  static DECODEKIT_CONSTANT uint32_t kDepth = depth_of<TileShape>(Length, Kind);
  static DECODEKIT_CONSTANT uint32_t kRegisters = Kind == Masking::kTokenMap || kDepth > 1
                                                      ? 64
                                                      : 24 + 4 * larger(kVectors, 4U);
  using Params = RowParams<FillJob<Bits>>;
  using Shared = PostedRow;

  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void run(Lanes lanes, Place place, Params params,
                                          DECODEKIT_SHARED Shared& shared) {
    const FillJob<Bits> job = params.job;
    const RowShare share = row_share<TileShape, Length, false>(lanes, place, params.plan);
    const auto row = in_global_memory(
        open_row<TileShape, kVectors, Length, Kind>(lanes, place, share, job, shared));
    prefetch_logits<kVectors>(lanes, place, share.team, params.plan, row);
    Lanes::await_inputs(share.is_in_last_wave);
    const auto mask = mask_for<Kind>(job.masks, row.found.mask);
    if constexpr (Length == RowLength::kLong) {
      fill_chunks<FillByWords<kVectors, kDepth>>(lanes, share.team, row.found.logits,
                                                 row.found.cols, mask, job.fill);
    } else {
      fill_chunks<FillByVectors<kVectors>>(lanes, share.team, row.found.logits, row.found.cols,
                                           mask, job.fill);
    }
    close_row<Kind>(lanes, share, job, row.found.fault);
  }
};

}  // namespace detail
}  // namespace decodekit
