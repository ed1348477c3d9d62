// The order in which a kernel takes the blocks of a row.
#pragma once

#include "decodekit/backend/cpu/prefetch.hpp"
#include "decodekit/backend/cpu/processor.hpp"

namespace decodekit::detail::cpu {

/// Some columns that a kernel goes through from front to back.
class Stream {
 public:
  Stream() = default;
  DECODEKIT_SIMD Stream(Range columns, uint32_t column_bytes, uint32_t distance,
                        uint64_t to_later_row)
      : rest(columns),
        turn_(columns.end - smaller(columns.size(), distance / column_bytes)),
        distance_(distance),
        past_turn_(to_later_row - uint64_t{turn_ - columns.begin} * column_bytes) {}

  /// How many bytes past a column to prefetch: along the stream, and then along the same columns
  /// of a later row.
  [[nodiscard]] DECODEKIT_SIMD uint64_t ahead_of(uint32_t column) const {
    return column < turn_ ? distance_ : past_turn_;
  }

  Range rest;

 private:
  uint32_t turn_;
  uint32_t distance_;
  uint64_t past_turn_;
};

/// One of the `parts` of some columns, to be read in turns with kStreams - 1 others.
DECODEKIT_SIMD Stream stream_of(Range columns, uint32_t number, uint32_t parts,
                                uint32_t column_bytes, uint64_t to_later_row) {
  return {columns.part(number, parts, kBlockColumns), column_bytes, kLookAheadBytes / kStreams,
          to_later_row};
}

struct SkipNothing {
  DECODEKIT_SIMD uint32_t operator()(Range rest) const { return rest.begin; }
};

/// Calls `take(block, ahead)` for the blocks of some columns, except for those at the front of
/// `rest` that `skip(rest)` passes over. The parts of a long row are streams, which take turns
/// whenever `take` says that it went through a block in full.
template <class Element, class Skip, class Take>
DECODEKIT_SIMD void for_each_block(Range columns, uint64_t to_later_row, Skip skip, Take take) {
  Stream stream{columns, sizeof(Element), kLookAheadBytes, to_later_row};
  Stream waiting[kStreams - 1];
  uint32_t waiters = 0;
  if (fills_streams(uint64_t{columns.size()} * sizeof(Element))) {
    stream = stream_of(columns, 0, kStreams, sizeof(Element), to_later_row);
    for (; waiters < kStreams - 1; ++waiters)
      waiting[waiters] = stream_of(columns, waiters + 1, kStreams, sizeof(Element), to_later_row);
  }
  for (uint32_t next = 0;;) {
    const Range block = stream.rest.from(skip(stream.rest), kBlockColumns);
    stream.rest.begin = block.end;
    const bool has_streamed = block.size() > 0 && take(block, stream.ahead_of(block.begin));
    if (stream.rest.size() == 0) {
      if (waiters == 0) return;
      stream = waiting[--waiters];
    } else if (has_streamed && waiters > 0) {
      next = next < waiters ? next : 0;
      std::swap(stream, waiting[next++]);
    }
  }
}

}  // namespace decodekit::detail::cpu
