#pragma once

#include "decodekit/core/jobs/verify_draft.hpp"
#include "decodekit/grid/argmax.hpp"

namespace decodekit {
namespace detail {

struct VerifyParams {
  Requests requests;
  uint32_t positions;
  PartResults results;
  MaskSource masks;
  DECODEKIT_GLOBAL uint32_t* error_word;
};

/// Follows the selection kernel, with a warp per request and a lane per target row.
struct VerifyKernel {
  static DECODEKIT_CONSTANT uint32_t kThreads = 128;
  using Params = VerifyParams;
  using Shared = NoShared;

  static DECODEKIT_LANE_FUNCTION int64_t target_token(Params params, uint32_t position) {
    Candidate best = no_candidate();
    DECODEKIT_UNROLL_BY(8)
    for (uint32_t part = 0; part < params.results.parts; ++part) {
      best = better(best, results_of(params.results, position)[part]);
    }
    return encode(TokenSink{{}, -1, false}, best, params.masks);
  }

  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void run(Lanes lanes, Place place, Params params,
                                          DECODEKIT_SHARED Shared& /*shared*/) {
    const Requests requests = params.requests;
    const uint32_t request = warp_item<kThreads>(lanes, place);
    const uint32_t lane = lane_of(lanes);
    const bool asks = request < requests.count && lane == 0;
    prefetch_element(lanes, asks, requests.row_offsets, request + 1);
    prefetch_element(lanes, asks && requests.max_rows > 1, requests.drafts,
                     static_cast<uint64_t>(request * requests.draft_stride));
    Lanes::await_inputs();
    if (request >= requests.count) return;
    int64_t draft = draft_token(requests, request, lane);
    const RequestRows rows = locate(requests, params.positions, request);

    uint32_t accepted = 0;
    for (uint32_t first = 0; first < requests.token_cols; first += kWarpLanes) {
      const uint32_t i = first + lane;
      const bool reached = accepted == first && i < rows.count;
      const int64_t token = reached ? target_token(params, rows.first + i) : -1;
      const uint32_t confirmed = Lanes::ballot(confirms_draft(rows, i, draft, token));
      draft = draft_token(requests, request, i + kWarpLanes);
      // Adding one clears the run of ones at the bottom, and nothing else.
      accepted += Lanes::popcount(confirmed & ~(confirmed + 1));
      if (i < requests.token_cols) write_token(requests, request, i, i <= accepted ? token : -1);
    }
    if (lane == 0) write(requests.accepted, request, accepted);
    report_if(lanes, lane == 0, params.error_word, rows.fault);
  }
};

}  // namespace detail
}  // namespace decodekit
