#include "harness/numbers.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace decodekit::test {
namespace {

struct Fields {
  int exponent;
  int fraction;
};

Fields fields_of(Type type) {
  static constexpr std::array<Fields, 6> kFields{
      {{8, 23}, {5, 10}, {8, 7}, {0, 31}, {4, 3}, {5, 2}}};
  return kFields.at(static_cast<std::size_t>(type));
}

int64_t power_of_two(int exponent) { return int64_t{1} << exponent; }

double magnitude_of(Type type, int64_t bits) {
  const Fields fields = fields_of(type);
  const int64_t one = power_of_two(fields.fraction);
  const int64_t fraction = bits % one;
  const int64_t exponent = bits / one;
  if (exponent == power_of_two(fields.exponent) - 1) {
    // E4M3 spends only its very last code on a NaN, and has no infinity.
    if (type != Type::kFp8E4M3) return fraction == 0 ? kInfinity : kNan;
    if (fraction == one - 1) return kNan;
  }
  const int64_t bias = power_of_two(fields.exponent - 1) - 1;
  return std::ldexp(static_cast<double>(exponent == 0 ? fraction : one + fraction),
                    static_cast<int>(std::max<int64_t>(exponent, 1) - bias) - fields.fraction);
}

}  // namespace

int bytes_of(Type type) { return (1 + fields_of(type).exponent + fields_of(type).fraction) / 8; }

int64_t sign_bit(Type type) { return power_of_two(8 * bytes_of(type) - 1); }

double value_of(Type type, int64_t bits) {
  if (type == Type::kInt32) return static_cast<int32_t>(bits);
  const int64_t sign = sign_bit(type);
  const double magnitude = magnitude_of(type, bits & (sign - 1));
  return (bits & sign) != 0 ? -magnitude : magnitude;
}

int64_t bits_of(Type type, double value) {
  if (std::isnan(value)) return sign_bit(type) - 1;
  if (type == Type::kInt32) {
    return static_cast<uint32_t>(static_cast<int32_t>(std::clamp(value, -0x1p31, 0x1p31 - 1)));
  }
  // Magnitudes ascend with their bits, so take each bit that does not overshoot.
  int64_t bits = 0;
  for (int64_t bit = sign_bit(type) / 2; bit > 0; bit /= 2) {
    if (magnitude_of(type, bits | bit) <= std::abs(value)) bits |= bit;
  }
  return std::signbit(value) ? bits | sign_bit(type) : bits;
}

int64_t widened(Type type, int64_t bits) {
  const double value = value_of(type, bits);
  if (std::isnan(value)) {
    const int fraction = fields_of(type).fraction;
    const int64_t sign = (bits & sign_bit(type)) != 0 ? sign_bit(Type::kFp32) : 0;
    return sign | 0x7F800000 | (bits % power_of_two(fraction)) << (23 - fraction);
  }
  return std::bit_cast<uint32_t>(static_cast<float>(value));
}

}  // namespace decodekit::test
