#pragma once

#include <algorithm>

#include "decodekit/backend/cpu/expert_ids.hpp"

namespace decodekit::detail::cpu {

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
