// Some columns of a row that a kernel goes through from front to back.
#pragma once

#include "decodekit/backend/cpu/prefetch.hpp"
#include "decodekit/backend/cpu/processor.hpp"

namespace decodekit::detail::cpu {

/// A scan compares this many columns at once with the best so far.
template <class Element>
inline constexpr uint32_t kSpanColumns = 1024 / sizeof(Element);

template <class Element>
class Stream {
 public:
  DECODEKIT_SIMD Stream(Range columns, uint64_t to_later_row)
      : rest(columns),
        turn_(columns.end - smaller<uint32_t>(columns.size(), kLookAheadBytes / sizeof(Element))),
        past_turn_(to_later_row - uint64_t{turn_ - columns.begin} * sizeof(Element)) {}

  /// How many bytes past the front to prefetch: along the stream, and then along the same columns
  /// of a later row.
  [[nodiscard]] DECODEKIT_SIMD uint64_t ahead() const {
    return rest.begin < turn_ ? kLookAheadBytes : past_turn_;
  }

  /// At most `count` columns from the front.
  [[nodiscard]] DECODEKIT_SIMD Range front(uint32_t count) const {
    return rest.from(rest.begin, count);
  }

  Range rest;

 private:
  uint32_t turn_;
  uint64_t past_turn_;
};

}  // namespace decodekit::detail::cpu
