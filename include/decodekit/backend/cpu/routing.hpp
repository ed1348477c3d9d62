// The operations on expert ids. They scatter, so vectors only check the ids.
#pragma once

#include <algorithm>

#include "decodekit/backend/cpu/prefetch.hpp"
#include "decodekit/backend/cpu/processor.hpp"
#include "decodekit/core/jobs/routing.hpp"

namespace decodekit::detail::cpu {

/// Calls `use(i, fetch(i))` for each `i` below `count`. A load may have to wait until the address
/// of every earlier store is known, so several are fetched before the first is used.
template <class Fetch, class Use>
DECODEKIT_SIMD void fetch_in_groups(uint64_t count, Fetch fetch, Use use) {
  constexpr uint32_t kGroup = 8;
  uint64_t first = 0;
  for (; first + kGroup <= count; first += kGroup) {
    decltype(fetch(first)) fetched[kGroup];
    DECODEKIT_SIMD_UNROLL
    for (uint32_t i = 0; i < kGroup; ++i) fetched[i] = fetch(first + i);
    DECODEKIT_SIMD_UNROLL
    for (uint32_t i = 0; i < kGroup; ++i) use(first + i, fetched[i]);
  }
  for (; first < count; ++first) use(first, fetch(first));
}

/// The ids of the live tokens, as runs of adjacent ones.
template <class Id>
struct IdRuns {
  /// Ids without gaps make a single run.
  static IdRuns of(const ExpertIds<Id>& ids) {
    const uint32_t tokens = live_rows(ids.count, ids.tokens);
    if (ids.stride == ids.slots) return {ids.ids, 0, 1, uint64_t{tokens} * ids.slots};
    return {ids.ids, ids.stride, tokens, ids.slots};
  }

  /// Calls `visit(pair, ids, size)` for short pieces of the runs, in order.
  template <class Visit>
  void for_each_piece(Visit visit) const {
    constexpr uint64_t kPiece = 512;
    for (uint32_t run = 0; run < count; ++run) {
      for (uint64_t i = 0; i < length; i += kPiece)
        visit(run * length + i, first + run * stride + i, smaller(kPiece, length - i));
    }
  }

  const Id* first;
  int64_t stride;
  uint32_t count;
  uint64_t length;
};

/// Whether any id is faulty. The sound ones form an interval, so the two extremes decide.
struct HasFaultyId {
  template <uint32_t Bytes, class Id>
  static DECODEKIT_SIMD bool run(const ExpertIds<Id>& ids) {
    using V = Simd<Id, Bytes>;
    const auto runs = IdRuns<Id>::of(ids);
    V lowest{};
    V highest{};
    bool found = false;
    for (uint32_t number = 0; number < runs.count; ++number) {
      const Id* first = runs.first + number * runs.stride;
      uint64_t i = 0;
      for (; i + V::kLanes <= runs.length; i += V::kLanes) {
        prefetch(first + i, kLookAheadBytes);
        lowest = lane_min(lowest, V::load(first + i));
        highest = lane_max(highest, V::load(first + i));
      }
      for (; i < runs.length; ++i)
        found |= expert_of(load(first + i), ids.experts) == kFaultyExpert;
    }
    const auto least = static_cast<Id>(~overall_max(~lowest).lanes[0]);
    const Id most = overall_max(highest).lanes[0];
    return found || expert_of(least, ids.experts) == kFaultyExpert ||
           expert_of(most, ids.experts) == kFaultyExpert;
  }
};

/// The expert that an id names, if it is below their number. expert_of() also tells why not.
template <class Id>
DECODEKIT_SIMD uint64_t expert_in(Id id) {
  return static_cast<uint64_t>(int64_t{id});
}

inline void clear_rows(BitGrid<uint32_t> bits, Range rows) {
  const uint32_t words = words_per_row(bits);
  if (bits.word_stride == 1 && bits.row_stride == words) {
    std::fill_n(word_at(bits, rows.begin, 0), uint64_t{rows.size()} * words, 0);
    return;
  }
  for (uint32_t word = 0; word < words; ++word) {
    if (bits.row_stride == 1) {
      std::fill_n(word_at(bits, rows.begin, word), rows.size(), 0);
    } else {
      for (uint32_t row = rows.begin; row < rows.end; ++row) *word_at(bits, row, word) = 0;
    }
  }
}

template <class Id>
void pack_rows(ExpertIds<Id> ids, BitGrid<uint32_t> bits, Range rows) {
  // Few enough rows that they are still in the nearest cache after clearing.
  constexpr uint32_t kBatch = 64;
  const uint32_t live = live_rows(ids.count, ids.tokens);
  for (uint32_t first = rows.begin; first < rows.end; first += kBatch) {
    const Range batch = rows.from(first, kBatch);
    clear_rows(bits, batch);
    // Slot by slot, so that no update waits for the one before it to the same word.
    for (uint32_t slot = 0; slot < ids.slots; ++slot) {
      const Id* listed = ids.ids + first * ids.stride + slot;
      uint32_t* words = word_at(bits, first, 0);
      fetch_in_groups(
          distance_to(smaller(batch.end, live), first),
          [&](uint64_t) { return expert_in(load(std::exchange(listed, listed + ids.stride))); },
          [&](uint64_t, uint64_t expert) {
            if (expert < ids.experts)
              words[static_cast<int64_t>(expert / kWordBits) * bits.word_stride] |=
                  1U << expert % kWordBits;
            words += bits.row_stride;
          });
    }
  }
}

template <class Id>
void execute(const Processor& processor, const PackJob<Id>& job) {
  const uint32_t rows = job.bits.rows;
  const uint64_t row_bytes =
      job.ids.slots * sizeof(Id) + words_per_row(job.bits) * sizeof(uint32_t);
  const uint32_t tasks = smaller(processor.tasks_for(rows, row_bytes), rows);
  processor.for_each_task(tasks, [&](uint32_t task) {
    pack_rows(job.ids, job.bits, Range{0, rows}.part(task, tasks));
  });
}

/// A counting sort on one thread, because each task would need counts of its own.
template <class Id>
void execute(const Processor& /*processor*/, RouteJob<Id> job) {
  const uint32_t experts = job.ids.experts;
  const auto ids = IdRuns<Id>::of(job.ids);
  std::fill_n(job.counts, experts, 0);
  ids.for_each_piece([&](uint64_t /*pair*/, const Id* piece, uint64_t size) {
    fetch_in_groups(
        size, [&](uint64_t i) { return expert_in(load(piece + i)); },
        [&](uint64_t, uint64_t expert) {
          if (expert < experts) ++job.counts[expert];
        });
  });

  uint32_t next_place[kMaxExperts];
  uint32_t end = 0;
  for (uint32_t expert = 0; expert < experts; ++expert) {
    const uint32_t start = end;
    const auto count = static_cast<uint32_t>(job.counts[expert]);
    end += count;
    next_place[expert] = start;
    job.offsets[expert] = static_cast<int32_t>(start);
    if (job.run_multiple == 1) continue;
    end = start + round_up(count, job.run_multiple);
    std::fill(job.permutation + start + count, job.permutation + end, -1);
  }
  if (job.has_end_offset) job.offsets[experts] = static_cast<int32_t>(end);
  std::fill(job.permutation + end, job.permutation + job.capacity, -1);

  ids.for_each_piece([&](uint64_t pair, const Id* piece, uint64_t size) {
    int32_t* places = job.inverse + pair;
    fetch_in_groups(
        size, [&](uint64_t i) { return expert_in(load(piece + i)); },
        [&](uint64_t i, uint64_t expert) {
          places[i] = expert < experts ? static_cast<int32_t>(next_place[expert]++) : -1;
        });
    fetch_in_groups(
        size, [&](uint64_t i) { return places[i]; },
        [&](uint64_t i, int32_t place) {
          if (place < 0) return;
          job.permutation[place] = static_cast<int32_t>(pair + i);
          prefetch(job.permutation + place, kCacheLine);
        });
  });
  std::fill(job.inverse + ids.count * ids.length, job.inverse + job.pairs, -1);
}

}  // namespace decodekit::detail::cpu
