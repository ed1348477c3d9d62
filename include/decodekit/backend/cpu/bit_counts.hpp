// Counts how many rows of a bit matrix have each bit set.
#pragma once

#include "decodekit/backend/cpu/prefetch.hpp"
#include "decodekit/backend/cpu/processor.hpp"
#include "decodekit/core/jobs/vertical_popcount.hpp"

namespace decodekit::detail::cpu {

/// How many words of a row are counted at a time.
inline constexpr uint32_t kPanelWords = 64;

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

  /// Adds the counters, times two to the `power`, to 32 counts.
  DECODEKIT_SIMD void add_to(uint32_t* counts, uint32_t power = 0) const {
    DECODEKIT_SIMD_UNROLL
    for (uint32_t bit = 0; bit < kWordBits; bit += Words::kLanes)
      (Words::load(counts + bit) + (counts_from(bit) << power)).store(counts + bit);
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

/// Sums vectors bit by bit with carry-save adders, after Harley and Seal. What is left to count is
/// a vector for each binary digit of the sums.
template <uint32_t Bytes>
class VectorSum {
 public:
  using V = Simd<uint32_t, Bytes>;
  static constexpr uint32_t kLevels = 4;
  static constexpr uint32_t kGroup = 1U << kLevels;
  /// Every digit above the levels costs each group a step.
  static constexpr uint32_t kMaxGroups = 255;

  /// Makes room for so many groups, at least one.
  DECODEKIT_SIMD void start(uint32_t groups) {
    used_ = kLevels + kWordBits - static_cast<uint32_t>(__builtin_clz(groups));
    for (uint32_t digit = 0; digit < used_; ++digit) V{}.store(digits_[digit]);
  }

  /// Adds vectors that lie `stride` words apart, and prefetches `ahead` bytes past each.
  DECODEKIT_SIMD void add_group(const uint32_t* words, int64_t stride, uint64_t ahead) {
    V sums[kLevels];
    DECODEKIT_SIMD_UNROLL
    for (uint32_t digit = 0; digit < kLevels; ++digit) sums[digit] = V::load(digits_[digit]);
    V carry = carry_of<kLevels>(sums, words, stride, ahead);
    DECODEKIT_SIMD_UNROLL
    for (uint32_t digit = 0; digit < kLevels; ++digit) sums[digit].store(digits_[digit]);
    for (uint32_t digit = kLevels, used = used_; digit < used; ++digit) {
      const V sum = V::load(digits_[digit]);
      (sum ^ carry).store(digits_[digit]);
      carry = carry & sum;
    }
  }

  /// Adds up the lanes whose numbers differ by a multiple of `width`, as far as halving gets them.
  /// Returns how many lanes then hold the sums.
  template <uint32_t Lanes = V::kLanes>
  DECODEKIT_SIMD uint32_t fold(uint32_t width) {
    if constexpr (Lanes > 1) {
      if (Lanes / 2 % width != 0) return Lanes;
      V carry{};
      for (uint32_t digit = 0; digit < used_; ++digit) {
        V sum = V::load(digits_[digit]);
        carry = add_bits(sum, swap_lanes<Lanes / 2>(sum), carry);
        sum.store(digits_[digit]);
      }
      carry.store(digits_[used_++]);
      return fold<Lanes / 2>(width);
    }
    return Lanes;
  }

  /// Adds the bits of one lane to 32 counts.
  DECODEKIT_SIMD void add_lane_to(uint32_t lane, uint32_t* counts) const {
    constexpr uint32_t kCounterDigits = 8;
    for (uint32_t lowest = 0; lowest < used_; lowest += kCounterDigits) {
      BitCounters<Bytes> counters;
      for (uint32_t end = smaller(used_, lowest + kCounterDigits); end > lowest; --end) {
        counters.multiply_by_two();
        counters.add(digits_[end - 1][lane]);
      }
      counters.add_to(counts, lowest);
    }
  }

 private:
  /// Returns the carry.
  static DECODEKIT_SIMD V add_bits(V& sum, const V& a, const V& b) {
    const V odd = a ^ b;
    const V carry = (a & b) | (odd & sum);
    sum = sum ^ odd;
    return carry;
  }

  /// Adds 2^Level vectors to the sums, and returns the carry of that weight.
  template <uint32_t Level>
  static DECODEKIT_SIMD V carry_of(V* sums, const uint32_t* words, int64_t stride, uint64_t ahead) {
    if constexpr (Level == 0) {
      prefetch(words, ahead);
      return V::load_once(words);
    } else {
      const V a = carry_of<Level - 1>(sums, words, stride, ahead);
      const V b = carry_of<Level - 1>(sums, words + stride * (1 << (Level - 1)), stride, ahead);
      return add_bits(sums[Level - 1], a, b);
    }
  }

  static constexpr uint32_t kMaxDigits = 16;
  static_assert(kMaxGroups * kGroup * V::kLanes >> kMaxDigits == 0);

  alignas(Bytes) uint32_t digits_[kMaxDigits][V::kLanes];
  uint32_t used_;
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
  const int64_t step = rows_per_vector * stride;
  // Lanes to spare reach into the next row, so there has to be one.
  const uint32_t groups = (rows - (span < kLanes ? 1 : 0)) / (rows_per_vector * Sum::kGroup);

  // A row is cut into strips of a vector, of which the last overlaps the one before.
  const uint32_t strips = ceil_div(span, kLanes);
  const auto start_of = [&](uint32_t strip) {
    return smaller(strip * kLanes, distance_to(span, kLanes));
  };
  const uint64_t ahead =
      kLookAheadBytes / sizeof(uint32_t) / span * static_cast<uint64_t>(step) * sizeof(uint32_t);
  Sum sums[kPanelWords / kLanes];
  for (uint32_t first = 0; first < groups; first += Sum::kMaxGroups) {
    const Range batch = Range{0, groups}.from(first, Sum::kMaxGroups);
    for (uint32_t strip = 0; strip < strips; ++strip) sums[strip].start(batch.size());
    for (uint32_t group = batch.begin; group < batch.end; ++group) {
      for (uint32_t strip = 0; strip < strips; ++strip)
        sums[strip].add_group(words + group * Sum::kGroup * step + start_of(strip), step, ahead);
    }
    const uint32_t lanes = span == kLanes ? sums[0].fold(width) : span;
    for (uint32_t i = 0, word = 0; i < lanes; ++i, word = word + 1 == width ? 0 : word + 1)
      sums[i / kLanes].add_lane_to(i - start_of(i / kLanes), counts + word * kWordBits);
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
