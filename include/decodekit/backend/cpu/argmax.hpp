// The operations that pick tokens.
#pragma once

#include "decodekit/backend/cpu/bands.hpp"
#include "decodekit/backend/cpu/masked_scan.hpp"
#include "decodekit/backend/cpu/plain_scan.hpp"

namespace decodekit::detail::cpu {

template <class Format>
void scan(const Processor& processor, const ArgmaxJob<Format>& job, Range positions, Range columns,
          Candidate* winners) {
  dispatch<LongRows>(processor.instructions, job, positions, columns, winners);
}

template <class Job>
void scan(const Processor& processor, const Surveyed<Job>& job, Range positions, Range columns,
          Candidate* winners) {
  // AVX-512 brings fused multiply-adds, with which a transform would round differently.
  constexpr bool kTransforms = !std::is_same_v<typename Job::Transform, NoTransform>;
  constexpr auto kWidest = kTransforms ? InstructionSet::kAvx2 : InstructionSet::kAvx512;
  for (uint32_t i = 0; i < positions.size(); ++i) winners[i] = no_candidate();
  const Bands bands{processor, job, columns, MaskUse::kScan};
  bands.for_each(positions, [&](const auto& part, Range band, Range piece) {
    dispatch<MaskedScan, kWidest>(processor.instructions, part, band, piece,
                                  winners + (band.begin - positions.begin));
  });
}

/// Calls `take(batch, winners)` for batches of `positions`, from any of about `tasks` tasks.
template <class Job, class Take>
void find_winners(const Processor& processor, uint32_t tasks, const Job& job, Range positions,
                  Take take) {
  const TaskGrid grid = TaskGrid::of(tasks, positions.size(), job.cols);
  if (grid.pieces == 1) {
    processor.for_each_task(grid.tasks(), [&](uint32_t task) {
      Candidate winners[kRowBatch];
      const Range band = grid.rows(task, positions);
      for (uint32_t first = band.begin; first < band.end; first += kRowBatch) {
        const Range batch = band.from(first, kRowBatch);
        scan(processor, job, batch, {0, job.cols}, winners);
        take(batch, winners);
      }
    });
    return;
  }
  Candidate pieces[2 * kMaxTasks];
  processor.for_each_task(grid.tasks(), [&](uint32_t task) {
    scan(processor, job, grid.rows(task, positions), grid.columns(task, job.cols), &pieces[task]);
  });
  for (uint32_t row = 0; row < grid.bands; ++row) {
    Candidate best = no_candidate();
    for (uint32_t i = 0; i < grid.pieces; ++i) best = better(best, pieces[row * grid.pieces + i]);
    take(positions.from(positions.begin + row, 1), &best);
  }
}

template <class Job>
uint32_t tasks_to_scan(const Processor& processor, const Job& job, uint32_t rows) {
  return processor.tasks_for(rows, uint64_t{job.cols} * sizeof(typename Job::Bits));
}

template <class Job>
void pick_tokens(const Processor& processor, const Job& job) {
  const auto emit_all = [&](Range batch, const Candidate* winners) __attribute__((flatten)) {
    // A copy, which the compiler need not read again after each store.
    const auto local = job;
    for (uint32_t position = batch.begin; position < batch.end; ++position) {
      const auto* logits = local.values != nullptr ? locate(local, position).logits : nullptr;
      emit(local, position, logits, *winners++);
    }
  };
  find_winners(processor, tasks_to_scan(processor, job, job.positions), job,
               Range{0, job.positions}, emit_all);
}

template <class Format, class Transform>
void execute(const Processor& processor, const Surveyed<SelectJob<Format, Transform>>& job) {
  pick_tokens(processor, job);
}

template <class Format>
void execute(const Processor& processor, const ArgmaxJob<Format>& job) {
  if (job.cols > ShortRows::kMaxBytes / sizeof(typename Format::Bits))
    return pick_tokens(processor, job);
  const uint32_t tasks = smaller(tasks_to_scan(processor, job, job.positions), job.positions);
  processor.for_each_task(tasks, [&](uint32_t task) {
    dispatch<ShortRows>(processor.instructions, job, Range{0, job.positions}.part(task, tasks));
  });
}

inline void execute(const Processor& /*processor*/, const KeysJob& job) {
  for (uint32_t position = 0; position < job.positions; ++position) {
    write(job.tokens.out, position, decode(job, position).token);
  }
}

/// Reads no row past the first rejected draft. Each row is shared among `row_tasks` tasks.
template <class Format>
void verify_request(const Processor& processor, uint32_t row_tasks, const Verification<Format>& job,
                    uint32_t request) {
  const RequestRows rows = locate(job.requests, job.select.positions, request);
  uint32_t accepted = 0;
  for (uint32_t i = 0; i < job.requests.token_cols; ++i) {
    int64_t token = -1;
    if (i == accepted && i < rows.count) {
      find_winners(processor, row_tasks, job.select, {rows.first + i, rows.first + i + 1},
                   [&](Range /*batch*/, const Candidate* winner) {
                     token = encode(job.select.tokens, *winner, job.select.masks);
                   });
      if (confirms_draft(rows, i, draft_token(job.requests, request, i), token)) ++accepted;
    }
    write_token(job.requests, request, i, token);
  }
  write(job.requests.accepted, request, accepted);
}

template <class Format>
void execute(const Processor& processor, const Verification<Format>& job) {
  // A parallel-for need not nest, so either the requests are shared or each of their rows.
  const uint32_t requests = job.requests.count;
  const uint32_t row_tasks = tasks_to_scan(processor, job.select, 1);
  const bool splits_rows = row_tasks > requests && int64_t{requests} < processor.threads.count;
  const uint32_t tasks =
      splits_rows ? 1 : smaller(tasks_to_scan(processor, job.select, requests), requests);
  processor.for_each_task(tasks, [&](uint32_t task) {
    const Range share = Range{0, requests}.part(task, tasks);
    for (uint32_t request = share.begin; request < share.end; ++request) {
      verify_request(processor, splits_rows ? row_tasks : 1, job, request);
    }
  });
}

}  // namespace decodekit::detail::cpu
