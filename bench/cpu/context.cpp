#include "cpu/context.hpp"

#include <ctime>

namespace bench {
namespace {

double thread_microseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) * 1e6 + static_cast<double>(now.tv_nsec) / 1e3;
}

/// Reads and then writes from front to back, with the machine's widest vectors.
struct ReadAndWrite {
  template <uint32_t Bytes>
  static DECODEKIT_SIMD uint32_t run(const char* from, std::size_t read, char* to,
                                     std::size_t written) {
    using V = dk::detail::cpu::Simd<uint32_t, Bytes>;
    V seen = V::all(read);
    DECODEKIT_SIMD_UNROLL
    for (std::size_t i = 0; i < read / Bytes; ++i) seen = seen | V::load(from + i * Bytes);
    DECODEKIT_SIMD_UNROLL
    for (std::size_t i = 0; i < written / Bytes; ++i) seen.store(to + i * Bytes);
    return overall_max(seen).lanes[0];
  }
};

}  // namespace

void move_bytes(const void* from, std::size_t read, void* to, std::size_t written) {
  // In pieces, since one huge copy would bypass the caches.
  constexpr std::size_t kPiece = 128 << 10;
  static const dk::cpu::InstructionSet widest = dk::cpu::widest_instruction_set();
  const auto* source = static_cast<const char*>(from);
  auto* target = static_cast<char*>(to);
  const std::size_t copied = std::min(read, written);
  for (std::size_t i = 0; i < copied; i += kPiece)
    std::memcpy(target + i, source + i, std::min(kPiece, copied - i));
  [[maybe_unused]] const volatile uint32_t seen = dk::detail::cpu::dispatch<ReadAndWrite>(
      widest, source + copied, read - copied, target + copied, written - copied);
}

Times Context::time(const Columns& columns, std::size_t set_bytes, std::size_t sets,
                    std::size_t cycle) const {
  // Enough calls in a row that reading the clock does not count.
  constexpr std::size_t kSampleBytes = 8 << 20;
  const std::size_t calls =
      dk::detail::round_up(std::clamp<std::size_t>(kSampleBytes / set_bytes, 1, 2000), cycle);
  Times times;
  for (const auto& column : columns) times.emplace_back(column.first, HUGE_VAL);
  std::size_t set = 0;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const double start = thread_microseconds();
      for (std::size_t call = 0; call < calls; ++call) {
        columns[column].second(set);
        set = set + 1 == sets ? 0 : set + 1;
      }
      const double each = (thread_microseconds() - start) / static_cast<double>(calls);
      times[column].second = std::min(times[column].second, each);
    }
  }
  return times;
}

}  // namespace bench
