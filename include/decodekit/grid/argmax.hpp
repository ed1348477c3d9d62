// Argmax and select_tokens. The blocks of a row combine their results in one of two ways: as a
// cluster, or through scratch memory and a second kernel.
#pragma once

#include "decodekit/block/argmax.hpp"
#include "decodekit/grid/close_row.hpp"
#include "decodekit/grid/inbox.hpp"
#include "decodekit/grid/open_row.hpp"

namespace decodekit {
namespace detail {

/// The most blocks that share a row, so that one warp can combine them.
DECODEKIT_CONSTANT uint32_t kMaxArgmaxParts = kWarpLanes;

/// Candidates in scratch memory, `parts` for each position.
struct PartResults {
  DECODEKIT_GLOBAL Candidate* candidates;
  uint32_t parts;
};

DECODEKIT_FUNCTION DECODEKIT_GLOBAL Candidate* results_of(PartResults results, uint32_t position) {
  return results.candidates + uint64_t{position} * results.parts;
}

template <class Transform>
DECODEKIT_CONSTANT bool kIsTransforming = true;
template <>
DECODEKIT_CONSTANT bool kIsTransforming<NoTransform> = false;

/// The fewest registers with which a scan does not spill. One that skips mostly waits for memory,
/// so it gains the most from the extra warps.
DECODEKIT_FUNCTION constexpr uint32_t scan_registers(bool by_elements, bool is_long, bool skips,
                                                     uint32_t element_bytes, uint32_t vectors,
                                                     uint32_t depth) {
  if (by_elements) return 64;
  if (skips) return depth > 1 || element_bytes != 2 ? 40 : 32;
  if (is_long && element_bytes == 1 && vectors <= 4) return 32;
  return 24 + 4 * larger(vectors, 4U);
}

template <class Job>
struct ArgmaxParams {
  RowPlan plan;
  /// If set, the kernel leaves its results here and writes no output.
  PartResults results;
  Job job;
};

template <class Job, class TileShape, RowLength Length, Masking Kind>
struct ArgmaxKernel {
  using Format = typename Job::Format;
  using Bits = typename Job::Bits;
  static DECODEKIT_CONSTANT uint32_t kThreads = TileShape::kThreads;
  static DECODEKIT_CONSTANT uint32_t kVectors = Kind == Masking::kNone
                                                    ? vectors_per_thread<TileShape, Bits>()
                                                    : masked_vectors<TileShape, Bits>();
  static DECODEKIT_CONSTANT uint32_t kDepth = depth_of<TileShape>(Length, Kind);
  static DECODEKIT_CONSTANT bool kIsLong = Length == RowLength::kLong;
  static DECODEKIT_CONSTANT bool kSkips = kIsLong && Kind != Masking::kNone;
  static DECODEKIT_CONSTANT uint32_t kRegisters =
      scan_registers(kIsTransforming<typename Job::Transform> || Kind == Masking::kTokenMap,
                     kIsLong, kSkips, sizeof(Bits), kVectors, kDepth);
  using Params = ArgmaxParams<Job>;
  using Row = OpenRow<const Bits>;

  struct Shared {
    PostedRow row;
    Candidate of_warp[TileShape::kWarps];
    Inbox<Candidate, 1> of_part;
  };

  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION bool is_clustered(Place place, Params params) {
    return Lanes::kHasClusters && kIsLong && place.parts > 1 &&
           params.results.candidates == nullptr;
  }

  static DECODEKIT_LANE_FUNCTION auto scanned(Job job, Row row) {
    return scanned_row<Format>(row.found.logits, row.found.cols, row.split,
                               mask_for<Kind>(job.masks, row.found.mask), row.whole,
                               row_transform(job, row.found));
  }

  /// Stores the result of a team, of a block or, with the other blocks, of the cluster.
  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void finish(Lanes lanes, Place place, Params params,
                                             RowShare share, DECODEKIT_GLOBAL const Bits* logits,
                                             Candidate best, DECODEKIT_SHARED Shared& shared) {
    const Team team = share.team;
    if (is_clustered<Lanes>(place, params)) {
      if (team.lane == 0) send(lanes, place, shared.of_part, 0, best);
      if (place.part != 0) return;
      receive(lanes, shared.of_part);
      best = best_of(lanes, shared.of_part.slots, place.parts);
    }
    if (team.lane != 0 || share.position >= params.job.positions) return;
    if (params.results.candidates != nullptr) {
      results_of(params.results, share.position)[place.part] = best;
    } else {
      emit(params.job, share.position, logits, best);
    }
  }

  template <class Reading, class Lanes>
  static DECODEKIT_LANE_FUNCTION void scan(Lanes lanes, Place place, Params params,
                                           DECODEKIT_SHARED Shared& shared) {
    const Job job = params.job;
    const bool clustered = is_clustered<Lanes>(place, params);
    if (clustered) open_inbox(lanes, place, shared.of_part);
    const RowShare share = row_share<TileShape, Length, true>(lanes, place, params.plan);
    const Team team = share.team;
    // The first warp, whose chunk number the compiler knows to be the same in all its lanes.
    const bool finishes = !kIsLong || team.first_chunk == place.part;
    Row row =
        kSkips ? open_row_once<TileShape, kVectors, Kind>(lanes, place, share, job, shared.row)
               : open_row<TileShape, kVectors, Length, Kind>(lanes, place, share, job, shared.row);
    row = in_global_memory(row);
    prefetch_logits<kVectors>(lanes, place, team, params.plan, row);
    if (clustered && finishes) await_inbox(lanes);
    Lanes::await_inputs(share.is_in_last_wave);

    BodyScan body = Reading::template scan_whole<Lanes>(team, scanned(job, row));
    while (true) {
      // Reading the row again frees each step of the registers that only another one needs.
      if constexpr (kSkips) row = in_global_memory(posted_row<Row, Kind>(lanes, shared.row));
      if (body.next >= row.split.vectors) break;
      body = Reading::template scan_chunk<Lanes>(team, scanned(job, row), body);
    }
    Candidate best = scan_edges<Reading>(lanes, team, scanned(job, row), body);
    if constexpr (kIsLong) post_warp_best(lanes, best, shared.of_warp);
    if (!finishes) return close_row<Kind>(lanes, share, job, kNoFault);

    if constexpr (kSkips) row = in_global_memory(posted_row<Row, Kind>(lanes, shared.row));
    best = kIsLong ? best_of(lanes, shared.of_warp, TileShape::kWarps)
                   : team_best(lanes, team.lanes, best);
    best = pinpoint<Reading>(lanes, team, scanned(job, row), best);
    finish(lanes, place, params, share, row.found.logits, best, shared);
    close_row<Kind>(lanes, share, job, row.found.fault);
  }

  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void run(Lanes lanes, Place place, Params params,
                                          DECODEKIT_SHARED Shared& shared) {
    if constexpr (kSkips) {
      scan<ReadAllowed<kVectors, kDepth>>(lanes, place, params, shared);
    } else {
      scan<ReadAll<kVectors>>(lanes, place, params, shared);
    }
  }
};

/// Combines the results in scratch memory, with a warp per position.
template <class Job>
struct CombineKernel {
  static DECODEKIT_CONSTANT uint32_t kThreads = 128;
  using Params = ArgmaxParams<Job>;
  using Shared = NoShared;

  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void run(Lanes lanes, Place place, Params params,
                                          DECODEKIT_SHARED Shared& /*shared*/) {
    const uint32_t position = warp_item<kThreads>(lanes, place);
    Lanes::await_inputs();
    if (position >= params.job.positions) return;
    const Candidate best =
        best_of(lanes, results_of(params.results, position), params.results.parts);
    if (lane_of(lanes) != 0) return;
    const bool needs_row = params.job.values != nullptr;
    emit(params.job, position, needs_row ? find_row(params.job.logits, position).data : nullptr,
         best);
  }
};

struct KeysKernel {
  static DECODEKIT_CONSTANT uint32_t kThreads = 128;
  using Params = KeysJob;
  using Shared = NoShared;

  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void run(Lanes lanes, Place place, KeysJob job,
                                          DECODEKIT_SHARED Shared& /*shared*/) {
    const uint32_t position = thread_item<kThreads>(lanes, place);
    Lanes::await_inputs();
    if (position >= job.positions) return;
    const DecodedKey key = decode(job, position);
    report_if(lanes, true, job.error_word, key.fault);
    write(job.tokens.out, position, key.token);
  }
};

}  // namespace detail
}  // namespace decodekit
