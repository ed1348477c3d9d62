// What the CPU benchmarks share: a queue, memory larger than the caches, a stopwatch and the floor.
#pragma once

#include <decodekit/cpu.hpp>
#include <functional>

#include "common/must.hpp"
#include "cpu/cases.hpp"

namespace bench {

namespace dk = decodekit;
using dk::detail::cpu::kCacheLine;
using example::must;

/// Memory that starts on a cache line, as a tensor's does. Cases reuse it to save page faults.
class Memory {
 public:
  template <class T>
  T* hold(std::size_t count) {
    const std::size_t lines = count * sizeof(T) / sizeof(Line) + 1;
    if (lines > lines_.size()) lines_ = std::vector<Line>(lines);
    return reinterpret_cast<T*>(lines_.data());
  }

 private:
  struct alignas(kCacheLine) Line {
    std::array<unsigned char, kCacheLine> bytes;
  };

  std::vector<Line> lines_;
};

/// A call on one of several sets of inputs.
using Call = std::function<void(std::size_t set)>;
using Columns = std::vector<std::pair<std::string, Call>>;

struct Context {
  /// Microseconds per call. The columns take turns, and the least thread CPU time of each counts.
  /// Each call takes the next of `sets` sets of `set_bytes`, and a timing takes whole cycles.
  [[nodiscard]] Times time(const Columns& columns, std::size_t set_bytes, std::size_t sets = 1,
                           std::size_t cycle = 1) const;

  /// The sets of a case fill this much.
  std::size_t cold_bytes = std::size_t{256} << 20;
  int repeats = 7;
  dk::cpu::Queue queue;
  Memory input;
  Memory output;
};

/// The floor: copies as much as is both read and written, and then reads or writes the rest.
void move_bytes(const void* from, std::size_t read, void* to = nullptr, std::size_t written = 0);

struct Measured {
  Times times;
  std::size_t floor_bytes;
};

Measured measure_argmax(Context& context, const CpuLogitsCase& input);
Measured measure_select(Context& context, const CpuLogitsCase& input);
Measured measure_verify(Context& context, const CpuLogitsCase& input);
Measured measure_fill(Context& context, const CpuLogitsCase& input);
Measured measure_gather(Context& context, const CpuLogitsCase& input);
Measured measure_experts(Context& context, const ExpertsCase& input);

}  // namespace bench
