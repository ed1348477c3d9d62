#pragma once

#include "decodekit/core/jobs/masked_fill.hpp"
#include "decodekit/grid/open_row.hpp"
#include "decodekit/warp/masked_fill.hpp"

namespace decodekit {
namespace detail {

template <class Bits, class TileShape, RowLength Length, Masking Kind>
struct FillKernel {
  static DECODEKIT_CONSTANT uint32_t kThreads = TileShape::kThreads;
  static DECODEKIT_CONSTANT uint32_t kVectors = masked_vectors<TileShape, Bits>();
  static DECODEKIT_CONSTANT uint32_t kDepth = depth_of<TileShape>(Length, Kind);
  static DECODEKIT_CONSTANT uint32_t kRegisters =
      Kind == Masking::kTokenMap || kDepth > 1 ? 64 : 32 + 4 * kVectors;
  using Params = RowParams<FillJob<Bits>>;
  using Shared = PostedRow;

  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void run(Lanes lanes, Place place, Params params,
                                          DECODEKIT_SHARED Shared& shared) {
    const FillJob<Bits> job = params.job;
    const RowShare share = row_share<TileShape, Length, false>(lanes, place, params.plan);
    const TokenRow<Bits> row =
        open_row<kVectors, Length, Kind>(lanes, share, params.plan, job, shared);
    Lanes::await_inputs();
    const auto mask = mask_for<Kind>(job.masks, row.mask);
    if constexpr (Length == RowLength::kLong) {
      fill_chunks<FillByWords<kVectors, kDepth>>(lanes, share.team, row.logits, row.cols, mask,
                                                 job.fill);
    } else {
      fill_chunks<FillByVectors<kVectors>>(lanes, share.team, row.logits, row.cols, mask, job.fill);
    }
    close_row<Kind>(lanes, share, job, row.fault);
  }
};

}  // namespace detail
}  // namespace decodekit
