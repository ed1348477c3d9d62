// Goes through the rows of a call, and knows early enough where the later ones lie.
#pragma once

#include "decodekit/backend/cpu/prefetch.hpp"
#include "decodekit/backend/cpu/processor.hpp"
#include "decodekit/core/row_source.hpp"

namespace decodekit::detail::cpu {

inline constexpr uint32_t kRowBatch = 256;

/// Stores the data of each position's row, or null. Returns whether any is faulty.
template <class Element>
__attribute__((noinline, flatten)) bool find_rows(const RowSource<Element>& source, Range positions,
                                                  Element** rows) {
  bool has_fault = false;
  const auto find_all = [&](RowSource<Element> known) DECODEKIT_SIMD_LAMBDA {
    for (uint32_t i = 0; i < positions.size(); ++i) {
      const FoundRow<Element> found = find_row(known, positions.begin + i);
      rows[i] = found.data;
      has_fault |= found.row == kFaultyRow;
    }
  };
  // A short row has no time to ask after every part of a map, so the usual ones get loops that
  // know what is absent.
  const RowLookup& map = source.map;
  const auto find_with = [&](IntArray index, Element* const* table) DECODEKIT_SIMD_LAMBDA {
    RowSource<Element> known{source.base, source.stride, source.rows, true, false, table, {}};
    known.map.index = index;
    known.map.byte_flags = map.byte_flags;
    find_all(known);
  };
  const bool is_usual =
      source.indirect && !map.has_step && !map.reads_scalars && map.word_flags == nullptr;
  if (is_usual && source.table == nullptr && map.index.narrow != nullptr) {
    find_with({map.index.narrow, nullptr}, nullptr);
  } else if (is_usual && source.table == nullptr && map.index.wide != nullptr) {
    find_with({nullptr, map.index.wide}, nullptr);
  } else if (is_usual && !is_given(map.index)) {
    find_with({}, source.table);
  } else if (!source.indirect) {
    Element* first = find_row(source, positions.begin).data;
    const int64_t stride = source.stride;
    for (int64_t i = 0; i < positions.size(); ++i) rows[i] = first + i * stride;
  } else {
    find_all(source);
  }
  return has_fault;
}

/// Calls `visit(position, data, to_later_row)`, where an inactive or faulty position has no data.
/// The later row is the one to prefetch, so many bytes away. `positions` are among `all`.
template <class Element, class Visit>
DECODEKIT_SIMD void for_each_row(const RowSource<Element>& source, uint32_t all, uint64_t cols,
                                 Range positions, Visit visit) {
  constexpr uint32_t kMostRowsAhead = 64;
  const uint64_t row_bytes = cols * sizeof(Element);
  const auto rows_ahead = static_cast<uint32_t>(smaller<uint64_t>(
      ceil_div<uint64_t>(kLookAheadBytes, larger(row_bytes, uint64_t{1})), kMostRowsAhead));
  // An unaligned row ends in a line that a kernel's own hints miss, unless the next row adjoins it.
  const bool has_loose_ends = row_bytes <= kLookAheadBytes &&
                              (source.indirect || static_cast<uint64_t>(source.stride) != cols);
  Element* rows[kRowBatch + kMostRowsAhead];
  for (uint32_t first = positions.begin; first < positions.end; first += kRowBatch) {
    const uint32_t count = positions.from(first, kRowBatch).size();
    const Range known = Range{0, all}.from(first, count + rows_ahead);
    find_rows(source, known, rows);
    for (uint32_t i = 0; i < count; ++i) {
      const Element* later = rows[smaller(i + rows_ahead, known.size() - 1)];
      if (later == nullptr) later = rows[i];
      if (has_loose_ends) prefetch(later, row_bytes - 1);
      visit(first + i, rows[i], address_of(later) - address_of(rows[i]));
    }
  }
}

}  // namespace decodekit::detail::cpu
