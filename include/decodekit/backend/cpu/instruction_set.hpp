// Compiles a kernel once per vector width, and picks one when it runs.
#pragma once

#include "decodekit/backend/cpu/simd.hpp"

namespace decodekit::cpu {

/// The baseline is SSE2 on x86-64 and NEON on ARM. The choice never changes a result.
enum class InstructionSet : uint8_t { kBaseline, kAvx2, kAvx512 };

/// The widest that this machine runs, whatever the program was built for.
inline InstructionSet widest_instruction_set() {
#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
  __builtin_cpu_init();
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                        __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
  const bool has_avx512 = __builtin_cpu_supports("avx512bw") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  if (has_avx2) return has_avx512 ? InstructionSet::kAvx512 : InstructionSet::kAvx2;
#endif
  return InstructionSet::kBaseline;
}

inline const char* name_of(InstructionSet set) {
  if (set == InstructionSet::kBaseline) return "baseline";
  return set == InstructionSet::kAvx2 ? "avx2" : "avx512";
}

}  // namespace decodekit::cpu

namespace decodekit::detail::cpu {

using decodekit::cpu::InstructionSet;

// A kernel is a struct whose `run<Bytes>` is inlined into these entry points. Only they carry an
// instruction set, so the linker cannot swap a shared inline function for one that needs more.

template <class Kernel, class... Args>
__attribute__((noinline, flatten)) auto run_baseline(const Args&... args) {
  return Kernel::template run<kNarrowestVector>(args...);
}

#if defined(__x86_64__)
template <class Kernel, class... Args>
__attribute__((target("avx2,bmi,bmi2,popcnt"), noinline,
               flatten)) auto run_avx2(const Args&... args) {
  return Kernel::template run<32>(args...);
}

template <class Kernel, class... Args>
__attribute__((target("avx512bw,avx512dq,avx512vl,bmi,bmi2,popcnt"), noinline, flatten)) auto
run_avx512(const Args&... args) {
  return Kernel::template run<64>(args...);
}
#endif

/// Runs a kernel with `set`, or with `Widest` if that is narrower.
template <class Kernel, InstructionSet Widest = InstructionSet::kAvx512, class... Args>
auto dispatch([[maybe_unused]] InstructionSet set, const Args&... args) {
#if defined(__x86_64__)
  if constexpr (Widest == InstructionSet::kAvx512) {
    if (set == InstructionSet::kAvx512) return run_avx512<Kernel>(args...);
  }
  if (set != InstructionSet::kBaseline) return run_avx2<Kernel>(args...);
#endif
  return run_baseline<Kernel>(args...);
}

}  // namespace decodekit::detail::cpu
