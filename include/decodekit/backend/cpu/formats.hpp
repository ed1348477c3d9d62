// The order keys and the widening of core/format.hpp, a vector at a time.
#pragma once

#include <optional>

#include "decodekit/backend/cpu/simd.hpp"
#include "decodekit/core/format.hpp"

namespace decodekit::detail::cpu {

template <class Format, uint32_t Bytes>
using KeyLanes = Simd<std::make_signed_t<typename Format::Bits>, Bytes>;

/// Signed keys as wide as the elements, in the order of Format::order_key. No float has the lowest.
template <class Bits, uint32_t Largest, class Keys>
DECODEKIT_SIMD Keys lane_keys(FloatFormat<Bits, Largest> /*format*/, const Keys& bits) {
  constexpr uint32_t kSignBit = FloatFormat<Bits, Largest>::kSignBit;
  const Keys magnitude = lane_min(bits & Keys::all(kSignBit - 1), Keys::all(Largest + 1));
  // As signed integers, the NaNs with a sign lie above all other negative values.
  const Keys negative = less(bits, Keys::all(kSignBit + Largest + 1));
  return (magnitude ^ negative) - negative;
}

template <class Keys>
DECODEKIT_SIMD Keys lane_keys(format::Int32 /*format*/, const Keys& bits) {
  return bits;
}

/// The lane key of the elements with an order key.
template <class Bits, uint32_t Largest>
DECODEKIT_SIMD int32_t lane_key_of(FloatFormat<Bits, Largest> /*format*/, uint32_t order_key) {
  return smaller<int32_t>(static_cast<int32_t>(order_key ^ format::Int32::kLowest), Largest + 1);
}

/// The bits of the elements with a lane key, unless they can differ, as among zeros and NaNs.
template <class Bits, uint32_t Largest>
DECODEKIT_SIMD std::optional<uint32_t> only_bits(FloatFormat<Bits, Largest> /*format*/,
                                                 int32_t key) {
  if (key == 0 || key > int32_t{Largest}) return std::nullopt;
  const auto bits = static_cast<uint32_t>(key);
  return key < 0 ? FloatFormat<Bits, Largest>::kSignBit - bits : bits;
}

DECODEKIT_SIMD std::optional<uint32_t> only_bits(format::Int32 /*format*/, int32_t key) {
  return static_cast<uint32_t>(key);
}

template <uint32_t Bytes>
DECODEKIT_SIMD auto widen_lanes(format::Bf16 /*from*/, const Simd<uint32_t, Bytes>& bits) {
  return bits << 16;
}

// Not by the processor's own conversion, which would change a signalling NaN.
template <uint32_t Bytes>
DECODEKIT_SIMD auto widen_lanes(format::Fp16 /*from*/, const Simd<uint32_t, Bytes>& bits) {
  using V = Simd<int32_t, Bytes>;
  const V magnitude = bits.template as<int32_t>() & V::all(0x7FFF);
  const V gap = V::all((127 - 15) << 23);
  const V normal = (magnitude << 13) + gap + (less(V::all(0x7BFF), magnitude) & gap);
  auto subnormal = magnitude.template to<float>();
  subnormal.lanes *= 0x1p-24F;
  const V wide = blend(less(magnitude, V::all(0x0400)), subnormal.template as<int32_t>(), normal);
  return bits >> 15 << 31 | wide.template as<uint32_t>();
}

}  // namespace decodekit::detail::cpu
