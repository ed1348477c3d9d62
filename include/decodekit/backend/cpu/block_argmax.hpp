// Finds the best column of one block of logits.
#pragma once

#include "decodekit/backend/cpu/formats.hpp"
#include "decodekit/backend/cpu/mask_block.hpp"
#include "decodekit/core/ordering.hpp"

namespace decodekit::detail::cpu {

/// Whether a whole block holds a lane key above `key`, allowed or not. Of sign-and-magnitude values
/// the winner is an extreme of the raw bits, so only three vectors need their keys.
template <class Format, uint32_t Bytes>
DECODEKIT_SIMD bool holds_higher(const typename Format::Bits* logits, int32_t key, uint64_t ahead) {
  using Bits = typename Format::Bits;
  using Keys = KeyLanes<Format, Bytes>;
  using Key = typename Keys::Lane;
  Keys most_positive = Keys::load(logits);
  Keys least_negative = most_positive;
  auto most_negative = most_positive.template as<Bits>();  // For NaNs with a sign.
  constexpr uint32_t kLine = kCacheLine / sizeof(Bits);
  DECODEKIT_SIMD_UNROLL
  for (uint64_t line = 0; line < kBlockColumns; line += kLine) {
    prefetch(logits + line, ahead);
    DECODEKIT_SIMD_UNROLL
    for (uint64_t column = 0; column < kLine; column += Keys::kLanes) {
      const Keys bits = Keys::load(logits + line + column);
      most_positive = lane_max(most_positive, bits);
      least_negative = lane_min(least_negative, bits);
      most_negative = lane_max(most_negative, bits.template as<Bits>());
    }
  }
  const Keys keys =
      lane_max(lane_max(lane_keys(Format{}, most_positive), lane_keys(Format{}, least_negative)),
               lane_keys(Format{}, most_negative.template as<Key>()));
  return overall_or(less(Keys::all(key), keys)) != 0;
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
        keep_allowed(mask, start, lane_keys(Format{}, Keys::load(logits + start)), banned);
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
  // The columns are inverted, so that a maximum finds the lowest among the winners.
  const Columns winners = equal(best, overall_max(best)).template as<Bits>();
  const Columns inverted = ~(best_start + Columns::template table<LaneNumber>());
  return static_cast<Bits>(~overall_max(winners & inverted).lanes[0]);
}

template <class Format, uint32_t Bytes, class Mask>
DECODEKIT_SIMD uint32_t best_in_block(const typename Format::Bits* logits, uint32_t count,
                                      const Mask& mask, uint64_t ahead) {
  return count < KeyLanes<Format, Bytes>::kLanes
             ? best_one_by_one<Format>(logits, count, mask)
             : best_by_vectors<Format, Bytes>(logits, count, mask, ahead);
}

}  // namespace decodekit::detail::cpu
