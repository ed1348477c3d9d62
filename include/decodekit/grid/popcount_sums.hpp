// Where several blocks of a popcount contribute to an output, they add to it after a first kernel
// has cleared it.
#pragma once

#include "decodekit/core/jobs/vertical_popcount.hpp"
#include "decodekit/grid/place.hpp"

namespace decodekit {
namespace detail {

/// Zeroes a job's partials, and its totals unless it adds to them.
struct ClearKernel {
  static DECODEKIT_CONSTANT uint32_t kThreads = 256;
  using Params = PopcountJob;
  using Shared = NoShared;

  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void run(Lanes lanes, Place place, PopcountJob job,
                                          DECODEKIT_SHARED Shared& /*shared*/) {
    const uint32_t col = thread_item<kThreads>(lanes, place);
    // This kernel is too short to hide the launch of the next behind its own work.
    Lanes::let_next_start();
    Lanes::await_inputs();
    if (col >= job.bits.cols) return;
    if (place.part == 0 && !job.add_to_totals) job.totals[col] = 0;
    for (uint32_t tile = place.part; tile < job.partials.tiles; tile += place.parts) {
      *partial_at(job.partials, col, tile) = 0;
    }
  }
};

template <class Lanes>
DECODEKIT_LANE_FUNCTION void put_total(Lanes /*lanes*/, PopcountJob job, bool adds, uint32_t col,
                                       uint32_t total) {
  if (adds) {
    Lanes::atomic_add(job.totals + col, total);
  } else {
    job.totals[col] = total;
  }
}

}  // namespace detail
}  // namespace decodekit
