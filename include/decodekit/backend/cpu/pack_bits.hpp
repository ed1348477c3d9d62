#pragma once

#include <algorithm>

#include "decodekit/backend/cpu/expert_ids.hpp"

namespace decodekit::detail::cpu {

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
void pack_one_by_one(ExpertIds<Id> ids, BitGrid<uint32_t> bits, Range rows) {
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

/// Compares a vector of tokens with every word, which beats scattering if there are few words.
struct PackByVectors {
  static constexpr uint32_t kMaxSlots = 16;
  static constexpr uint32_t kBatch = 64;

  /// Takes whole batches of live rows, if their words adjoin. Returns the row where it stops.
  template <uint32_t Bytes, class Id>
  static DECODEKIT_SIMD uint32_t run(ExpertIds<Id> ids, BitGrid<uint32_t> bits, Range rows) {
    using V = Simd<uint32_t, Bytes>;
    const uint32_t words = words_per_row(bits);
    if (!kPicksLanes<Bytes> || bits.row_stride != 1 || words > V::kLanes || ids.slots > kMaxSlots)
      return rows.begin;
    const uint32_t end = smaller(rows.end, live_rows(ids.count, ids.tokens));
    uint32_t first = rows.begin;
    for (; first + kBatch <= end; first += kBatch) {
      uint32_t experts[kMaxSlots][kBatch];
      for (uint32_t slot = 0; slot < ids.slots; ++slot) read_slot(ids, first, slot, experts[slot]);
      for (uint32_t i = 0; i < kBatch; i += V::kLanes) {
        V word_of[kMaxSlots];
        V bit_of[kMaxSlots];
        for (uint32_t slot = 0; slot < ids.slots; ++slot) {
          const V expert = V::load(experts[slot] + i);
          const V is_sound = less(expert, V::all(ids.experts)) & V::all(1);
          word_of[slot] = expert >> 5;
          bit_of[slot] = is_sound << (expert & V::all(kWordBits - 1));
        }
        for (uint32_t word = 0; word < words; ++word) {
          V packed{};
          for (uint32_t slot = 0; slot < ids.slots; ++slot)
            packed = packed | (equal(word_of[slot], V::all(word)) & bit_of[slot]);
          packed.store(word_at(bits, first + i, word));
        }
      }
    }
    return first;
  }

  /// An id that names no expert becomes a number above all of theirs.
  template <class Id>
  static DECODEKIT_SIMD void read_slot(ExpertIds<Id> ids, uint32_t first, uint32_t slot,
                                       uint32_t* experts) {
    constexpr uint64_t kMost = sizeof(Id) > sizeof(uint32_t) ? kAllBits : UINT64_MAX;
    const Id* listed = ids.ids + first * ids.stride + slot;
    DECODEKIT_SIMD_UNROLL
    for (uint64_t i = 0; i < kBatch; ++i, listed += ids.stride)
      experts[i] = static_cast<uint32_t>(smaller(expert_in(load(listed)), kMost));
  }
};

template <class Id>
void execute(const Processor& processor, const PackJob<Id>& job) {
  const uint32_t rows = job.bits.rows;
  const uint64_t row_bytes =
      job.ids.slots * sizeof(Id) + words_per_row(job.bits) * sizeof(uint32_t);
  const uint32_t tasks = smaller(processor.tasks_for(rows, row_bytes), rows);
  processor.for_each_task(tasks, [&](uint32_t task) {
    Range rest = Range{0, rows}.part(task, tasks);
    rest.begin = dispatch<PackByVectors>(processor.instructions, job.ids, job.bits, rest);
    pack_one_by_one(job.ids, job.bits, rest);
  });
}

}  // namespace decodekit::detail::cpu
