// A vector on the compiler's vector extensions, for any instruction set.
#pragma once

#include <type_traits>
#include <utility>

#include "decodekit/core/integers.hpp"

// Vector code gets its instruction set from the entry point that it is inlined into.
#define DECODEKIT_SIMD_LAMBDA __attribute__((always_inline))
#define DECODEKIT_SIMD inline DECODEKIT_SIMD_LAMBDA

// nvcc warns of the pragma.
#if defined(__NVCC__)
#define DECODEKIT_SIMD_UNROLL
#define DECODEKIT_SIMD_NO_UNROLL
#else
#define DECODEKIT_SIMD_UNROLL _Pragma("GCC unroll 8")
#define DECODEKIT_SIMD_NO_UNROLL _Pragma("GCC unroll 1")
#endif

namespace decodekit::detail::cpu {

/// The width that every 64-bit processor has.
inline constexpr uint32_t kNarrowestVector = 16;

/// Whether vectors this wide can pick and shift lanes by amounts known only at run time.
#if defined(__x86_64__)
template <uint32_t Bytes>
inline constexpr bool kPicksLanes = Bytes > kNarrowestVector;
#else
template <uint32_t Bytes>
inline constexpr bool kPicksLanes = true;
#endif

/// A struct, because compilers warn of a bare vector in a function built for narrower ones.
template <class T, uint32_t Bytes>
struct Simd {
  using Lane = T;
  // NOLINTNEXTLINE(modernize-use-using): g++ drops a dependent attribute from an alias
  typedef T Native __attribute__((vector_size(Bytes)));
  static constexpr uint32_t kLanes = Bytes / sizeof(T);
  static constexpr uint32_t kLaneBits = 8 * sizeof(T);

  /// Needs no alignment.
  static DECODEKIT_SIMD Simd load(const void* from) {
    Native loaded;
    memcpy(&loaded, from, Bytes);
    return {loaded};
  }

  /// For a vector with several uses. g++ would load it again for each, which halves the speed of
  /// a row that straddles cache lines.
  static DECODEKIT_SIMD Simd load_once(const void* from) {
    // NOLINTNEXTLINE(modernize-use-using): as for Native
    typedef T Unaligned __attribute__((vector_size(Bytes), aligned(1), may_alias));
    return {*static_cast<const volatile Unaligned*>(from)};
  }

  DECODEKIT_SIMD void store(void* to) const {
    const Native stored = lanes;
    memcpy(to, &stored, Bytes);
  }

  /// The low bits of `value` in every lane.
  template <class Integer>
  static DECODEKIT_SIMD Simd all(Integer value) {
    if constexpr (sizeof(T) == 1) {
      // g++ would turn the loop below into a memset.
      return Simd<uint32_t, Bytes>::all(static_cast<uint8_t>(value) * 0x01010101U).template as<T>();
    } else {
      // g++ makes a broadcast of this loop, but fills `Native{} + value` lane by lane.
      T repeated[kLanes];
      for (T& lane : repeated) lane = static_cast<T>(value);
      return load(repeated);
    }
  }

  /// The constant whose lane `i` is `Rule::at(i)`.
  template <class Rule>
  static DECODEKIT_SIMD Simd table() {
    return table<Rule>(std::make_index_sequence<kLanes>{});
  }

  /// The same bits in lanes of another type.
  template <class Other>
  [[nodiscard]] DECODEKIT_SIMD Simd<Other, Bytes> as() const {
    return Simd<Other, Bytes>::load(&lanes);
  }

  /// The same values in lanes of another type.
  template <class Other>
  [[nodiscard]] DECODEKIT_SIMD auto to() const {
    using Converted = Simd<Other, kLanes * sizeof(Other)>;
    return Converted{__builtin_convertvector(lanes, typename Converted::Native)};
  }

  DECODEKIT_SIMD Simd operator+(const Simd& other) const { return {lanes + other.lanes}; }
  DECODEKIT_SIMD Simd operator-(const Simd& other) const { return {lanes - other.lanes}; }
  DECODEKIT_SIMD Simd operator&(const Simd& other) const { return {lanes & other.lanes}; }
  DECODEKIT_SIMD Simd operator|(const Simd& other) const { return {lanes | other.lanes}; }
  DECODEKIT_SIMD Simd operator^(const Simd& other) const { return {lanes ^ other.lanes}; }
  DECODEKIT_SIMD Simd operator~() const { return {~lanes}; }
  DECODEKIT_SIMD Simd operator<<(uint32_t by) const { return {lanes << by}; }
  DECODEKIT_SIMD Simd operator>>(uint32_t by) const { return {lanes >> by}; }
  DECODEKIT_SIMD Simd operator<<(const Simd& by) const { return {lanes << by.lanes}; }
  DECODEKIT_SIMD Simd operator>>(const Simd& by) const { return {lanes >> by.lanes}; }

  Native lanes;

 private:
  template <class Rule, std::size_t... I>
  static DECODEKIT_SIMD Simd table(std::index_sequence<I...> /*lanes*/) {
    constexpr Native kTable{static_cast<T>(Rule::at(I))...};
    return {kTable};
  }
};

struct LaneNumber {
  static constexpr uint64_t at(uint64_t lane) { return lane; }
};

template <class V>
DECODEKIT_SIMD V lane_max(const V& a, const V& b) {
  const typename V::Native x = a.lanes;
  const typename V::Native y = b.lanes;
  return {x > y ? x : y};
}

template <class V>
DECODEKIT_SIMD V lane_min(const V& a, const V& b) {
  const typename V::Native x = a.lanes;
  const typename V::Native y = b.lanes;
  return {x < y ? x : y};
}

/// All ones in the lanes that are equal, and zero elsewhere.
template <class V>
DECODEKIT_SIMD V equal(const V& a, const V& b) {
  const auto same = a.lanes == b.lanes;
  return V::load(&same);
}

/// The same where `a` is less than `b`.
template <class V>
DECODEKIT_SIMD V less(const V& a, const V& b) {
  const auto below = a.lanes < b.lanes;
  return V::load(&below);
}

#if defined(__x86_64__) && !defined(__clang__)
// g++ gives a comparison the form that suits the function where it is written, and AVX-512 has only
// its own. Inlined from the functions above, one would be carried out lane by lane.

template <class T>
__attribute__((target("avx512bw,avx512dq"))) inline Simd<T, 64> equal(const Simd<T, 64>& a,
                                                                      const Simd<T, 64>& b) {
  const auto same = a.lanes == b.lanes;
  return Simd<T, 64>::load(&same);
}

template <class T>
__attribute__((target("avx512bw,avx512dq"))) inline Simd<T, 64> less(const Simd<T, 64>& a,
                                                                     const Simd<T, 64>& b) {
  const auto below = a.lanes < b.lanes;
  return Simd<T, 64>::load(&below);
}
#endif

/// The bits of `ones` where `choice` is set, and of `zeros` elsewhere.
template <class V>
DECODEKIT_SIMD V blend(const V& choice, const V& ones, const V& zeros) {
  return (ones & choice) | (zeros & ~choice);
}

template <uint32_t Distance>
struct Partner {
  static constexpr uint64_t at(uint64_t lane) { return lane ^ Distance; }
};

/// Lane `i` is lane `numbers[i] % kLanes` of `v`. Constant numbers come as a vector too, because
/// nvcc garbles a pack expansion in a builtin's arguments.
template <class V>
DECODEKIT_SIMD V pick_lanes(const V& v, const V& numbers) {
#if defined(__clang__)
  return {__builtin_shufflevector(v.lanes, numbers.lanes)};
#else
  return {__builtin_shuffle(v.lanes, numbers.lanes)};
#endif
}

/// Swaps the lanes whose numbers differ by the bit `Distance`.
template <uint32_t Distance, class T, uint32_t Bytes>
DECODEKIT_SIMD Simd<T, Bytes> swap_lanes(const Simd<T, Bytes>& v) {
  constexpr uint32_t kApart = Distance * sizeof(T);
  if constexpr (kApart >= sizeof(uint32_t)) {
    using Words = Simd<uint32_t, Bytes>;
    const Words partners = Words::template table<Partner<kApart / sizeof(uint32_t)>>();
    return pick_lanes(v.template as<uint32_t>(), partners).template as<T>();
  } else {
    // By shifts, since SSE2 cannot shuffle narrow lanes.
    const auto pairs = v.template as<std::conditional_t<kApart == 1, uint16_t, uint32_t>>();
    return (pairs << 8 * kApart | pairs >> 8 * kApart).template as<T>();
  }
}

/// The largest lane, in every lane.
template <class V, uint32_t Distance = V::kLanes / 2>
DECODEKIT_SIMD V overall_max(const V& v) {
  const V paired = lane_max(v, swap_lanes<Distance>(v));
  if constexpr (Distance == 1) {
    return paired;
  } else {
    return overall_max<V, Distance / 2>(paired);
  }
}

/// The OR of all 64-bit parts.
template <class T, uint32_t Bytes>
DECODEKIT_SIMD uint64_t overall_or(const Simd<T, Bytes>& v) {
  auto parts = v.template as<uint64_t>();
  if constexpr (Bytes > 32) parts = parts | swap_lanes<4>(parts);
  if constexpr (Bytes > 16) parts = parts | swap_lanes<2>(parts);
  return (parts | swap_lanes<1>(parts)).lanes[0];
}

}  // namespace decodekit::detail::cpu
