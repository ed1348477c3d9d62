#pragma once

#include "decodekit/backend/cpu/formats.hpp"
#include "decodekit/backend/cpu/row_walk.hpp"
#include "decodekit/backend/cpu/stream.hpp"
#include "decodekit/core/jobs/gather_rows.hpp"

namespace decodekit::detail::cpu {

/// The output vector for the input at `from`.
template <uint32_t Bytes, class Unit, uint32_t Units>
DECODEKIT_SIMD auto load_converted(Verbatim<Unit, Units> /*copy*/, const Unit* from) {
  return Simd<Unit, Bytes>::load(from);
}

template <uint32_t Bytes, class Format>
DECODEKIT_SIMD auto load_converted(Widening<Format> /*copy*/, const uint16_t* from) {
  return widen_lanes(Format{}, Simd<uint16_t, Bytes / 2>::load(from).template to<uint32_t>());
}

/// The last vector overlaps the one before.
template <uint32_t Bytes, class Copy>
DECODEKIT_SIMD void copy_units(const typename Copy::In* from, typename Copy::Out* to,
                               uint64_t units, uint64_t ahead) {
  using Out = typename Copy::Out;
  constexpr uint32_t kLanes = Bytes / sizeof(Out);
  if (units >= kLanes) {
    const uint64_t last = units - kLanes;
    for (uint64_t i = 0; i < last; i += kLanes) {
      prefetch(from + i, ahead);
      prefetch(to + i, kLookAheadBytes / 4);
      load_converted<Bytes>(Copy{}, from + i).store(to + i);
    }
    load_converted<Bytes>(Copy{}, from + last).store(to + last);
  } else if constexpr (Bytes > kNarrowestVector) {
    copy_units<Bytes / 2, Copy>(from, to, units, ahead);
  } else {
    for (uint64_t i = 0; i < units; ++i)
      store(to + i, static_cast<Out>(Copy::convert(load(from + i))));
  }
}

template <uint32_t Bytes, class Unit, uint32_t Units>
DECODEKIT_SIMD void fill_elements(Unit* to, uint32_t count, const Array<Unit, Units>& fill) {
  using V = Simd<Unit, Bytes>;
  uint64_t done = 0;
  if constexpr (Units == 1) {
    const V filled = V::all(fill.at[0]);
    for (; done + V::kLanes <= count; done += V::kLanes) filled.store(to + done);
  }
  for (; done < count; ++done) memcpy(to + done * Units, &fill, sizeof(fill));
}

template <uint32_t Bytes, class Copy>
DECODEKIT_SIMD void copy_columns(const typename Copy::In* from, typename Copy::Out* to,
                                 Range columns, uint64_t to_later_row) {
  using Element = Array<typename Copy::In, Copy::kUnits>;
  const auto first_unit = [](Range part) { return uint64_t{part.begin} * Copy::kUnits; };
  const auto copy = [&](Range part, uint64_t ahead) DECODEKIT_SIMD_LAMBDA {
    copy_units<Bytes, Copy>(from + first_unit(part), to + first_unit(part),
                            uint64_t{part.size()} * Copy::kUnits, ahead);
  };
  if (columns.size() <= kBlockColumns) return copy(columns, to_later_row);

  // The C library can write whole cache lines without reading them, which outweighs its cold start.
  constexpr uint64_t kLongBytes = 4 * uint64_t{kLookAheadBytes};
  const uint64_t bytes = columns.size() * sizeof(Element);
  if (sizeof(*from) == sizeof(*to) && bytes >= kLongBytes) {
    memcpy(to + first_unit(columns), from + first_unit(columns), bytes);
    return;
  }
  for (Stream<Element> stream{columns, to_later_row}; stream.rest.size() > 0;) {
    const Range block = stream.front(kBlockColumns);
    copy(block, stream.ahead());
    stream.rest.begin = block.end;
  }
}

struct Gather {
  template <uint32_t Bytes, class Copy>
  static DECODEKIT_SIMD void run(const GatherJob<Copy>& job, Range positions, Range columns) {
    using Out = typename Copy::Out;
    Out* const out = job.out;
    const int64_t out_stride = job.out_stride;
    const auto copy_row = [&](uint32_t position, const typename Copy::In* from,
                              uint64_t to_later_row) DECODEKIT_SIMD_LAMBDA {
      Out* to = out + position * out_stride;
      if (from != nullptr) return copy_columns<Bytes, Copy>(from, to, columns, to_later_row);
      fill_elements<Bytes>(to + uint64_t{columns.begin} * Copy::kUnits, columns.size(), job.fill);
    };
    for_each_row(job.logits, job.positions, job.units, positions, copy_row);
  }
};

template <class Copy>
void execute(const Processor& processor, const GatherJob<Copy>& job) {
  const auto cols = static_cast<uint32_t>(job.units / Copy::kUnits);
  const uint32_t tasks = processor.tasks_for(job.positions, job.units * sizeof(typename Copy::Out));
  const TaskGrid grid = TaskGrid::of(tasks, job.positions, cols);
  // Only widening has arithmetic to gain from AVX-512.
  constexpr bool kWidens = sizeof(typename Copy::Out) > sizeof(typename Copy::In);
  constexpr auto kWidest = kWidens ? InstructionSet::kAvx512 : InstructionSet::kAvx2;
  processor.for_each_task(grid.tasks(), [&](uint32_t task) {
    dispatch<Gather, kWidest>(processor.instructions, job, grid.rows(task, Range{0, job.positions}),
                              grid.columns(task, cols));
  });
}

}  // namespace decodekit::detail::cpu
