// Counts how many rows of a bit matrix have each bit set.
#pragma once

#include "decodekit/backend/cpu/prefetch.hpp"
#include "decodekit/backend/cpu/processor.hpp"
#include "decodekit/core/jobs/vertical_popcount.hpp"

namespace decodekit::detail::cpu {

/// A byte counter for each bit of a word. Byte `b` of lane `l` counts bit `8 * b + l`, so that
/// the counts come out in order by shifts alone.
template <uint32_t Bytes>
class BitCounters {
 public:
  using Words = Simd<uint32_t, smaller(Bytes, kWordBits)>;
  static constexpr uint32_t kCapacity = 255;
  static constexpr uint32_t kLanes = 8;

  DECODEKIT_SIMD void add(uint32_t word) {
    add<0>(word);
    if constexpr (kParts > 1) add<1>(word);
  }

  DECODEKIT_SIMD void multiply_by_two() {
    for (Counters& part : parts_) part = part + part;
  }

  /// Adds `rows` words, `stride` apart.
  DECODEKIT_SIMD void add(const uint32_t* words, int64_t stride, uint32_t rows) {
    constexpr uint32_t kGroup = 8;
    for (; rows >= kGroup; rows -= kGroup) {
      DECODEKIT_SIMD_UNROLL
      for (int64_t row = 0; row < kGroup; ++row) add(load(words + row * stride));
      words += kGroup * stride;
    }
    for (int64_t row = 0; row < rows; ++row) add(load(words + row * stride));
  }

  /// The counts of the bits from `bit` on, which is a multiple of the lanes.
  [[nodiscard]] DECODEKIT_SIMD Words counts_from(uint32_t bit) const {
    return unpack(parts_[bit % kLanes / Words::kLanes].template as<uint32_t>(), bit);
  }

  /// The count of a bit, from any number of copies of the lane that holds it.
  template <class Lanes>
  static DECODEKIT_SIMD Lanes unpack(const Lanes& lanes, uint32_t bit) {
    return lanes >> bit / kLanes * 8 & Lanes::all(0xFF);
  }

  [[nodiscard]] DECODEKIT_SIMD uint32_t lane(uint32_t number) const {
    return parts_[number / Words::kLanes].template as<uint32_t>().lanes[number % Words::kLanes];
  }

  /// Adds the counters to 32 counts.
  DECODEKIT_SIMD void add_to(uint32_t* counts) const {
    DECODEKIT_SIMD_UNROLL
    for (uint32_t bit = 0; bit < kWordBits; bit += Words::kLanes)
      (Words::load(counts + bit) + counts_from(bit)).store(counts + bit);
  }

 private:
  using Counters = Simd<uint8_t, smaller(Bytes, kWordBits)>;
  static constexpr uint32_t kParts = kWordBits / Counters::kLanes;

  template <uint32_t Part>
  struct CountedBits {
    static constexpr uint64_t at(uint64_t lane) {
      return uint64_t{0x01010101} << (Part * Words::kLanes + lane);
    }
  };

  template <uint32_t Part>
  DECODEKIT_SIMD void add(uint32_t word) {
    const auto counted = Words::template table<CountedBits<Part>>().template as<uint8_t>();
    const Counters minus_one = equal(Words::all(word).template as<uint8_t>() & counted, counted);
    parts_[Part] = parts_[Part] - minus_one;
  }

  Counters parts_[kParts]{};
};

/// Adds the bits of `rows` words, `stride` apart, to 32 counts.
template <uint32_t Bytes>
DECODEKIT_SIMD void count_words(const uint32_t* words, int64_t stride, uint32_t rows,
                                uint32_t* counts) {
  constexpr uint32_t kBatch = BitCounters<Bytes>::kCapacity;
  for (uint32_t first = 0; first < rows; first += kBatch) {
    BitCounters<Bytes> counters;
    counters.add(words + first * stride, stride, smaller(kBatch, rows - first));
    counters.add_to(counts);
  }
}

/// Vectors that lie `stride` words apart, and what to prefetch along with each.
struct VectorStream {
  const uint32_t* words;
  int64_t stride;
  /// In words, from `words`.
  int64_t ahead;
  int64_t ahead_stride;
};

/// Sums up to 240 vectors bit by bit with carry-save adders, after Harley and Seal. What is left
/// to count is one vector in sixteen, and four more.
template <uint32_t Bytes>
class VectorSum {
 public:
  using V = Simd<uint32_t, Bytes>;
  static constexpr uint32_t kLevels = 4;
  static constexpr uint32_t kGroup = 1U << kLevels;
  static constexpr uint32_t kMaxGroups = BitCounters<Bytes>::kCapacity / kGroup;

  DECODEKIT_SIMD VectorSum(VectorStream stream, uint32_t groups) : groups_(groups) {
    V sums[kLevels]{};
    for (uint32_t group = 0; group < groups; ++group) {
      carry_of<kLevels>(sums, stream).store(planes_[kLevels + group]);
    }
    DECODEKIT_SIMD_UNROLL
    for (uint32_t level = 0; level < kLevels; ++level) sums[level].store(planes_[level]);
  }

  /// Adds the bits of one lane to 32 counts.
  DECODEKIT_SIMD void add_lane_to(uint32_t lane, uint32_t* counts) const {
    BitCounters<Bytes> counters;
    for (uint32_t group = 0; group < groups_; ++group) counters.add(planes_[kLevels + group][lane]);
    DECODEKIT_SIMD_UNROLL
    for (uint32_t level = 1; level <= kLevels; ++level) {
      counters.multiply_by_two();
      counters.add(planes_[kLevels - level][lane]);
    }
    counters.add_to(counts);
  }

 private:
  /// Adds the next 2^Level vectors to the sums, and returns the carry of that weight.
  template <uint32_t Level>
  static DECODEKIT_SIMD V carry_of(V* sums, VectorStream& stream) {
    if constexpr (Level == 0) {
      prefetch(stream.words, static_cast<uint64_t>(stream.ahead) * sizeof(uint32_t));
      stream.ahead += stream.ahead_stride - stream.stride;
      return V::load(std::exchange(stream.words, stream.words + stream.stride));
    } else {
      const V a = carry_of<Level - 1>(sums, stream);
      const V b = carry_of<Level - 1>(sums, stream);
      const V odd = a ^ b;
      const V carry = (a & b) | (odd & sums[Level - 1]);
      sums[Level - 1] = sums[Level - 1] ^ odd;
      return carry;
    }
  }

  uint32_t groups_;
  /// The vectors of weight 1, 2, 4 and 8, then those of weight 16.
  uint32_t planes_[kLevels + kMaxGroups][V::kLanes];
};

/// Counts by vectors the first of one or more rows of adjacent words, and returns how many.
/// A vector takes several rows if they are narrow and have no gaps.
template <uint32_t Bytes>
DECODEKIT_SIMD uint32_t count_by_vectors(const uint32_t* words, int64_t stride, uint32_t rows,
                                         uint32_t width, uint32_t* counts) {
  using Sum = VectorSum<Bytes>;
  constexpr uint32_t kLanes = Sum::V::kLanes;
  if (width < kLanes && stride != width) {
    if constexpr (Bytes > kNarrowestVector) {
      return count_by_vectors<Bytes / 2>(words, stride, rows, width, counts);
    } else {
      return 0;
    }
  }
  const uint32_t rows_per_vector = larger(kLanes / width, 1U);
  const uint32_t span = rows_per_vector * width;
  constexpr int64_t kBatch = Sum::kMaxGroups * Sum::kGroup;
  const int64_t step = rows_per_vector * stride;
  // Lanes to spare reach into the next row, so there has to be one.
  const uint32_t groups = (rows - (span < kLanes ? 1 : 0)) / (rows_per_vector * Sum::kGroup);
  for (uint32_t group = 0; group < groups; group += Sum::kMaxGroups) {
    const uint32_t* batch = words + group * Sum::kGroup * step;
    for (uint32_t first = 0; first < span; first += kLanes) {
      const uint32_t start = smaller(first, distance_to(span, kLanes));
      // The next batch is prefetched from front to back if it has no gaps, and else strip by strip.
      const VectorStream strip =
          stride == width && span > kLanes
              ? VectorStream{batch + start, step, kBatch * (step + first) - start, kLanes}
              : VectorStream{batch + start, step, kBatch * step, step};
      const Sum sum{strip, smaller(groups - group, Sum::kMaxGroups)};
      uint32_t word = first;
      for (uint32_t lane = first - start; lane < smaller(span, kLanes); ++lane) {
        sum.add_lane_to(lane, counts + word * kWordBits);
        word = word + 1 == width ? 0 : word + 1;
      }
    }
  }
  return groups * Sum::kGroup * rows_per_vector;
}

/// Adds the bits of some rows and words to `counts`, which has 32 for each of the words.
template <uint32_t Bytes>
DECODEKIT_SIMD void count_bits(const BitGrid<const uint32_t>& bits, Range rows, Range words,
                               uint32_t* counts) {
  constexpr uint32_t kFewRows = 64;
  // Words that are not adjacent make a matrix each, one word wide.
  const uint32_t width = bits.word_stride == 1 ? words.size() : 1;
  for (uint32_t first = words.begin; first < words.end; first += width) {
    const uint32_t done = rows.size() < kFewRows ? 0
                                                 : count_by_vectors<Bytes>(
                                                       word_at(bits, rows.begin, first),
                                                       bits.row_stride, rows.size(), width, counts);
    for (uint32_t word = first; word < first + width; ++word, counts += kWordBits) {
      if (done == rows.size()) continue;
      count_words<Bytes>(word_at(bits, rows.begin + done, word), bits.row_stride,
                         rows.size() - done, counts);
    }
  }
}

}  // namespace decodekit::detail::cpu
