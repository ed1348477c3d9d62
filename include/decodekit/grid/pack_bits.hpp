#pragma once

#include "decodekit/core/jobs/routing.hpp"
#include "decodekit/grid/place.hpp"

namespace decodekit {
namespace detail {

/// A thread builds a few words of one token's row in shared memory, and the block stores them in
/// the order of the layout.
template <class Id, class TileShape>
struct PackKernel {
  static DECODEKIT_CONSTANT uint32_t kThreads = TileShape::kThreads;
  static DECODEKIT_CONSTANT uint32_t kWords =
      floor_power_of_two(smaller(smaller(TileShape::kItems, 4096 / kThreads), kWarpLanes));
  static DECODEKIT_CONSTANT uint32_t kRowStep = kThreads / kWords;
  /// Padded so that a warp's reads of several rows meet in no bank.
  static DECODEKIT_CONSTANT uint32_t kPitch = kThreads + kWarpLanes / kWords;
  static DECODEKIT_CONSTANT uint32_t kSlotsInFlight = 8;
  using Params = PackJob<Id>;

  struct Shared {
    uint32_t words[kWords * kPitch];
  };

  /// The evenly spaced words that a thread copies out of shared memory.
  struct Stores {
    uint32_t count;
    uint32_t from;
    uint32_t from_step;
    DECODEKIT_GLOBAL uint32_t* to;
    int64_t to_step;
  };

  /// The words of its own row if the rows adjoin, and otherwise one word of every few rows.
  static DECODEKIT_LANE_FUNCTION Stores stores_of(BitGrid<uint32_t> bits, uint32_t first_row,
                                                  uint32_t first_word, uint32_t rank) {
    const bool rows_adjoin = bits.row_stride < bits.word_stride;
    const uint32_t row = rows_adjoin ? rank : rank / kWords;
    const uint32_t word = rows_adjoin ? 0 : rank % kWords;
    const uint32_t rows_left = distance_to(bits.rows, first_row + row);
    const uint32_t words_left = distance_to(words_per_row(bits), first_word + word);
    const uint32_t count = rows_adjoin ? words_left : ceil_div(rows_left, kRowStep);
    return {rows_left == 0 || words_left == 0 ? 0 : count, word * kPitch + row,
            rows_adjoin ? kPitch : kRowStep, word_at(bits, first_row + row, first_word + word),
            rows_adjoin ? bits.word_stride : kRowStep * bits.row_stride};
  }

  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void run(Lanes lanes, Place place, PackJob<Id> job,
                                          DECODEKIT_SHARED Shared& shared) {
    const uint32_t token = thread_item<kThreads>(lanes, place);
    const uint32_t first_word = place.part * kWords;
    DECODEKIT_GLOBAL const Id* token_ids = job.ids.ids + token * job.ids.stride;
    DECODEKIT_UNROLL
    for (uint32_t word = 0; word < kWords; ++word) shared.words[word * kPitch + lanes.rank] = 0;
    const Stores stores = stores_of(job.bits, place.group * kThreads, first_word, lanes.rank);
    Lanes::await_inputs();

    const uint32_t slots = token < live_rows(job.ids.count, job.ids.tokens) ? job.ids.slots : 0;
    bool faulty = false;
    DECODEKIT_UNROLL_BY(1)
    for (uint32_t first = 0; first < slots; first += kSlotsInFlight) {
      Array<Id, kSlotsInFlight> ids;
      DECODEKIT_UNROLL
      for (uint32_t i = 0; i < kSlotsInFlight; ++i) {
        ids.at[i] = first + i < slots ? load(token_ids + first + i) : Id{-1};
      }
      DECODEKIT_UNROLL
      for (uint32_t i = 0; i < kSlotsInFlight; ++i) {
        const uint32_t expert = expert_of(ids.at[i], job.ids.experts);
        const uint32_t word = expert / kWordBits - first_word;
        faulty |= expert == kFaultyExpert;
        if (word < kWords) shared.words[word * kPitch + lanes.rank] |= 1U << (expert % kWordBits);
      }
    }
    Lanes::barrier();

    DECODEKIT_GLOBAL uint32_t* to = stores.to;
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < kWords; ++i, to += stores.to_step) {
      if (i < stores.count) *to = shared.words[stores.from + i * stores.from_step];
    }
    report_if(lanes, faulty, job.error_word, kExpertIdFault);
  }
};

}  // namespace detail
}  // namespace decodekit
