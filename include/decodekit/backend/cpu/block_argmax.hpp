// Finds the best column of a short stretch of logits.
#pragma once

#include <limits>

#include "decodekit/backend/cpu/formats.hpp"
#include "decodekit/backend/cpu/mask_block.hpp"
#include "decodekit/core/ordering.hpp"

namespace decodekit::detail::cpu {

/// The functions that return a column keep its number in a lane, and so take at most this many.
template <class Bits>
inline constexpr uint32_t kNumberedColumns = low_bits(smaller<uint32_t>(8 * sizeof(Bits), 16)) + 1;

/// Calls `take(a, b)` with vectors that cover at least one's worth of elements. They come in pairs,
/// which halves a chain of dependent steps. The last ones overlap those before.
template <class V, class Take>
DECODEKIT_SIMD void for_each_vector_pair(const void* data, uint64_t bytes, uint64_t ahead,
                                         Take take) {
  constexpr uint64_t kGroup = 2 * kCacheLine;
  const auto vector_at = [&](uint64_t start) DECODEKIT_SIMD_LAMBDA {
    return V::load_once(static_cast<const char*>(data) + start);
  };
  uint64_t start = 0;
  DECODEKIT_SIMD_NO_UNROLL
  for (; start + kGroup <= bytes; start += kGroup) {
    prefetch_lines(data, kGroup, ahead + start);
    DECODEKIT_SIMD_UNROLL
    for (uint64_t i = 0; i < kGroup; i += 2 * sizeof(V))
      take(vector_at(start + i), vector_at(start + i + sizeof(V)));
  }
  DECODEKIT_SIMD_NO_UNROLL
  for (const uint64_t last = bytes - sizeof(V); start < bytes; start += 2 * sizeof(V)) {
    prefetch_lines(data, 2 * sizeof(V), ahead + start);
    take(vector_at(smaller(start, last)), vector_at(smaller(start + sizeof(V), last)));
  }
}

/// Lane keys among which is the highest of some logits, allowed or not. Of sign-and-magnitude
/// values the winner is an extreme of the raw bits, so only three vectors need their keys.
template <class Format, uint32_t Bytes>
DECODEKIT_SIMD auto highest_keys(const typename Format::Bits* logits, uint32_t count,
                                 uint64_t ahead) {
  using Bits = typename Format::Bits;
  using Keys = KeyLanes<Format, Bytes>;
  Keys most_positive = Keys::load(logits);
  Keys least_negative = most_positive;
  auto most_negative = most_positive.template as<Bits>();  // For NaNs with a sign.
  const auto take = [&](const Keys& a, const Keys& b) DECODEKIT_SIMD_LAMBDA {
    most_positive = lane_max(most_positive, lane_max(a, b));
    least_negative = lane_min(least_negative, lane_min(a, b));
    most_negative = lane_max(most_negative, lane_max(a.template as<Bits>(), b.template as<Bits>()));
  };
  for_each_vector_pair<Keys>(logits, count * sizeof(Bits), ahead, take);
  return lane_max(lane_max(lane_keys(Format{}, most_positive), lane_keys(Format{}, least_negative)),
                  lane_keys(Format{}, most_negative.template as<typename Keys::Lane>()));
}

/// The lowest of the columns that have the highest key.
template <class Key, class Bits, uint32_t Bytes>
DECODEKIT_SIMD uint32_t best_lane(const Simd<Key, Bytes>& keys, const Simd<Bits, Bytes>& columns) {
  // The columns are inverted, so that a maximum finds the lowest.
  if constexpr (sizeof(Key) == sizeof(uint32_t)) {
    const auto winners = equal(keys, overall_max(keys)).template as<Bits>();
    return ~overall_max(winners & ~columns).lanes[0];
  } else {
    // A narrow key and its column share a lane of twice the width, and so one reduction.
    using Pair = std::conditional_t<sizeof(Key) == 1, uint16_t, uint32_t>;
    constexpr uint32_t kHalf = 8 * sizeof(Key);
    const auto high = keys.template as<Pair>();
    const auto low = (~columns).template as<Pair>();
    const auto lower_half = Simd<Pair, Bytes>::all(low_bits(kHalf));
    const auto even = (high << kHalf | (low & lower_half)).template as<std::make_signed_t<Pair>>();
    const auto odd = ((high & ~lower_half) | low >> kHalf).template as<std::make_signed_t<Pair>>();
    return static_cast<Bits>(~overall_max(lane_max(even, odd)).lanes[0]);
  }
}

/// The best allowed column of a block that has one.
template <class Format, class Mask>
DECODEKIT_SIMD uint32_t best_one_by_one(const typename Format::Bits* logits, uint32_t count,
                                        const Mask& mask) {
  // As one integer, because the branches of better() are a toss-up among so few values.
  int64_t best = to_shard_key(no_candidate());
  for_each_allowed(mask, count, [&](uint32_t column) {
    best = larger(best, to_shard_key({Format::order_key(load(logits + column)), column}));
  });
  return from_shard_key(best).column;
}

/// The same by vectors, of which the last overlaps the one before.
template <class Format, uint32_t Bytes, class Mask>
DECODEKIT_SIMD uint32_t best_by_vectors(const typename Format::Bits* logits, uint32_t count,
                                        const Mask& mask, uint64_t ahead) {
  using Bits = typename Format::Bits;
  using Keys = KeyLanes<Format, Bytes>;
  using Columns = Simd<Bits, Bytes>;
  prefetch(logits, ahead);
  const Keys banned = Keys::all(std::numeric_limits<typename Keys::Lane>::min());
  Keys best = keep_allowed(mask, 0, lane_keys(Format{}, Keys::load(logits)), banned);
  Columns best_start{};
  const auto take = [&](uint32_t start, const Columns& starts) DECODEKIT_SIMD_LAMBDA {
    prefetch(logits + start, ahead);
    const Keys keys =
        keep_allowed(mask, start, lane_keys(Format{}, Keys::load_once(logits + start)), banned);
    best_start = lane_max(best_start, less(best, keys).template as<Bits>() & starts);
    best = lane_max(best, keys);
  };
  const uint32_t last = count - Keys::kLanes;
  Columns starts{};
  for (uint32_t start = Keys::kLanes; start < last; start += Keys::kLanes) {
    starts = starts + Columns::all(Keys::kLanes);
    take(start, starts);
  }
  if (last > 0) take(last, Columns::all(last));
  return best_lane(best, best_start + Columns::template table<LaneNumber>());
}

/// The first column that holds some bits, of which there is one.
template <uint32_t Bytes, class Bits>
DECODEKIT_SIMD uint32_t first_with_bits(const Bits* logits, uint32_t count, uint32_t bits) {
  using V = Simd<Bits, Bytes>;
  const V wanted = V::all(bits);
  const V lanes = V::template table<LaneNumber>();
  const uint32_t last = count - V::kLanes;
  V found = equal(V::load(logits + last), wanted) & ~(lanes + V::all(last));
  V inverted = ~lanes;
  DECODEKIT_SIMD_UNROLL
  for (uint64_t start = 0; start < last; start += V::kLanes) {
    found = lane_max(found, equal(V::load(logits + start), wanted) & inverted);
    inverted = inverted - V::all(V::kLanes);
  }
  return static_cast<Bits>(~overall_max(found).lanes[0]);
}

/// The first column with the highest lane key, once that is known.
template <class Format, uint32_t Bytes>
DECODEKIT_SIMD uint32_t first_with_key(const typename Format::Bits* logits, uint32_t count,
                                       int32_t key) {
  const std::optional<uint32_t> bits = only_bits(Format{}, key);
  return bits ? first_with_bits<Bytes>(logits, count, *bits)
              : best_by_vectors<Format, Bytes>(logits, count, NoMask{}, 0);
}

template <class Format, uint32_t Bytes, class Mask>
DECODEKIT_SIMD uint32_t best_in_block(const typename Format::Bits* logits, uint32_t count,
                                      const Mask& mask, uint64_t ahead) {
  return count < KeyLanes<Format, Bytes>::kLanes
             ? best_one_by_one<Format>(logits, count, mask)
             : best_by_vectors<Format, Bytes>(logits, count, mask, ahead);
}

}  // namespace decodekit::detail::cpu
