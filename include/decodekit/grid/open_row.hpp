// The first step of a kernel over a row and its mask.
#pragma once

#include "decodekit/core/token_row.hpp"
#include "decodekit/grid/prefetch.hpp"
#include "decodekit/grid/row_work.hpp"

namespace decodekit {
namespace detail {

DECODEKIT_FUNCTION bool is_indirect(NoMask /*masks*/) { return false; }
DECODEKIT_FUNCTION bool is_indirect(MaskSource masks) { return masks.rows.indirect; }

template <class Job>
DECODEKIT_FUNCTION bool needs_lookup(Job job) {
  return job.logits.indirect || is_indirect(job.masks);
}

/// A job that needs no lookup, in a form that shows the compiler so. Finding a row is then only a
/// multiplication.
template <Masking Kind, class Job>
DECODEKIT_FUNCTION Job as_direct(Job job) {
  job.logits.indirect = false;
  if constexpr (Kind != Masking::kNone) job.masks.rows.indirect = false;
  return job;
}

template <Masking Kind, class Masks>
DECODEKIT_FUNCTION auto mask_for(Masks masks, MaskRow row) {
  if constexpr (Kind == Masking::kNone) {
    return NoMask{};
  } else if constexpr (Kind == Masking::kPlain) {
    return row;
  } else {
    return MappedMaskRow{row, masks.map};
  }
}

/// A row, and how it falls into chunks.
template <class Element>
struct OpenRow {
  TokenRow<Element> found;
  WholeChunks whole;
  RowSplit split;
};

template <uint32_t Vectors, Masking Kind, class Element>
DECODEKIT_LANE_FUNCTION OpenRow<Element> in_chunks(Team team, TokenRow<Element> row) {
  const RowSplit split = split_row(team, row.logits, row.cols);
  if constexpr (Kind == Masking::kPlain) {
    return {row, whole_chunks<Element, Vectors>(row.mask, split), split};
  } else {
    return {row, {}, split};
  }
}

template <class Element>
DECODEKIT_LANE_FUNCTION OpenRow<Element> in_global_memory(OpenRow<Element> row) {
  row.found.logits = in_global_memory(row.found.logits);
  row.found.mask.words = in_global_memory(row.found.mask.words);
  row.whole.words = in_global_memory(row.whole.words);
  return row;
}

DECODEKIT_CONSTANT uint32_t kRowWords = sizeof(OpenRow<uint32_t>) / sizeof(uint32_t);

/// An OpenRow as words, since shared memory takes no type with initialisers.
struct alignas(kVectorBytes) PostedRow {
  uint32_t at[kRowWords];
};

template <class Row, Masking Kind, class Lanes>
DECODEKIT_LANE_FUNCTION Row posted_row(Lanes lanes, DECODEKIT_SHARED const PostedRow& posted) {
  // The shuffles show the compiler that all lanes get the same row.
  const uint32_t mine = posted.at[smaller(lane_of(lanes), kRowWords - 1)];
  PostedRow words;
  DECODEKIT_UNROLL
  for (uint32_t i = 0; i < kRowWords; ++i) words.at[i] = Lanes::shuffle(mine, i);
  Row row = bit_cast<Row>(words);
  // This changes nothing, but lets the compiler drop the loop over whole chunks.
  if (Kind != Masking::kPlain) row.whole = {};
  return row;
}

/// The row of a share. One past the job has no columns.
template <uint32_t Vectors, Masking Kind, class Job>
DECODEKIT_LANE_FUNCTION auto row_of(RowShare share, Job job) {
  auto row = locate(job, smaller(share.position, job.positions - 1));
  if (share.position >= job.positions) row.cols = 0;
  return in_chunks<Vectors, Kind>(share.team, row);
}

/// The same, after waiting for the previous kernel if the row has to be looked up.
template <uint32_t Vectors, Masking Kind, class Lanes, class Job>
DECODEKIT_LANE_FUNCTION auto look_up(Lanes lanes, RowShare share, bool prefetches, Job job) {
  if (!needs_lookup(job)) return row_of<Vectors, Kind>(share, as_direct<Kind>(job));
  prefetch_lookup(lanes, prefetches, job.logits, smaller(share.position, job.positions - 1));
  Lanes::await_inputs(share.is_in_last_wave);
  return row_of<Vectors, Kind>(share, job);
}

/// A mask that needs no lookup can be on its way while the logits are looked up.
template <Masking Kind, class Lanes, class Job>
DECODEKIT_LANE_FUNCTION void prefetch_direct_mask(Lanes lanes, Team team, uint32_t position,
                                                  Job job) {
  if constexpr (Kind != Masking::kNone) {
    if (is_indirect(job.masks)) return;
    const auto found = find_row(job.masks.rows, smaller(position, job.positions - 1));
    prefetch_mask(lanes, team, mask_for<Kind>(job.masks, mask_row(job.masks, found)), job.cols);
  }
}

/// One warp finds a long row for the whole block, while another prefetches the block's share of
/// the mask. That spares the rest more instructions than a chunk takes, but costs a barrier.
template <class TileShape, uint32_t Vectors, Masking Kind, class Lanes, class Job>
DECODEKIT_LANE_FUNCTION auto open_row_once(Lanes lanes, Place place, RowShare share, Job job,
                                           DECODEKIT_SHARED PostedRow& posted) {
  using Row = decltype(row_of<Vectors, Kind>(share, job));
  const uint32_t warp = uniform_warp_of(lanes);
  const Team blocks{lane_of(lanes), kWarpLanes, place.part, place.parts};
  if (warp == TileShape::kWarps - 1) prefetch_direct_mask<Kind>(lanes, blocks, share.position, job);
  if (warp == 0) {
    const Row row = look_up<Vectors, Kind>(lanes, share, lanes.rank == 0, job);
    if (lanes.rank == 0) posted = bit_cast<PostedRow>(row);
  }
  Lanes::barrier();
  const Row row = posted_row<Row, Kind>(lanes, posted);
  if constexpr (Kind != Masking::kNone) {
    if (warp == TileShape::kWarps - 1 && is_indirect(job.masks))
      prefetch_mask(lanes, blocks, mask_for<Kind>(job.masks, row.found.mask), row.found.cols);
  }
  return row;
}

/// Finds a team's row and prefetches its mask, once for the block if a long row needs a lookup.
/// After either function, a kernel must still wait for the previous one.
template <class TileShape, uint32_t Vectors, RowLength Length, Masking Kind, class Lanes, class Job>
DECODEKIT_LANE_FUNCTION auto open_row(Lanes lanes, Place place, RowShare share, Job job,
                                      DECODEKIT_SHARED PostedRow& posted) {
  if constexpr (Length == RowLength::kShort) {
    prefetch_direct_mask<Kind>(lanes, share.team, share.position, job);
    return look_up<Vectors, Kind>(lanes, share, leads(share.team), job);
  } else {
    if (needs_lookup(job))
      return open_row_once<TileShape, Vectors, Kind>(lanes, place, share, job, posted);
    prefetch_direct_mask<Kind>(lanes, share.team, share.position, as_direct<Kind>(job));
    return row_of<Vectors, Kind>(share, as_direct<Kind>(job));
  }
}

template <uint32_t Vectors, class Lanes, class Row>
DECODEKIT_LANE_FUNCTION void prefetch_logits(Lanes lanes, Place place, Team team, RowPlan plan,
                                             Row row) {
  if (team.first_chunk < plan.prefetched_chunks && place.group < plan.prefetching_groups)
    prefetch_first_chunk<Vectors>(lanes, team, row.found.logits, row.found.cols, row.split);
}

}  // namespace detail
}  // namespace decodekit
