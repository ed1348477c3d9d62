// The oracle for the operations on bit matrices and expert ids.
#include <algorithm>

#include "decodekit/core/fault.hpp"
#include "harness/oracle.hpp"

namespace decodekit::test::oracle {
namespace {

int64_t live_rows(const std::optional<Integers>& count, int64_t rows) {
  return count ? std::clamp<int64_t>(at(count->values, 0), 0, rows) : rows;
}

/// The pairs that name an expert, in their own order.
struct NamedPairs {
  NamedPairs(const Table& ids, int64_t experts, const std::optional<Integers>& count) {
    for (int64_t pair = 0; pair < live_rows(count, ids.rows) * ids.cols; ++pair) {
      const int64_t id = at(ids.cells, pair);
      if (id >= 0 && id < experts) pairs.push_back(pair);
      if (id < -1 || id >= experts) faults = kExpertIdFault;
    }
  }

  List pairs;
  uint32_t faults = kNoFault;
};

}  // namespace

PopcountResult result_of(const PopcountCase& call) {
  const int64_t rows = call.words.rows;
  const int64_t cols = call.bits.cols;
  const int64_t height = call.rows_per_tile.value_or(std::max<int64_t>(rows, 1));
  PopcountResult result{call.earlier_totals.value_or(repeated(cols, 0)),
                        Table{cols, rows / height + (rows % height != 0 ? 1 : 0)}};
  for (int64_t first = 0; first < live_rows(call.bits.count, rows); first += height) {
    List counts = repeated(cols, 0);
    const int64_t end = first + std::min(height, live_rows(call.bits.count, rows) - first);
    for (int64_t row = first; row < end; ++row) {
      for (int64_t col = 0; col < cols; ++col) {
        at(counts, col) += call.words(row, col / 32) >> col % 32 & 1;
      }
    }
    for (int64_t col = 0; col < cols; ++col) {
      result.partials(col, first / height) = at(counts, col);
      at(result.totals, col) += at(counts, col);
    }
  }
  return result;
}

TableResult result_of(const PackCase& call) {
  const NamedPairs named{call.ids, call.bits.cols, call.bits.count};
  TableResult result{Table{call.ids.rows, (call.bits.cols + 31) / 32}, named.faults};
  for (const int64_t pair : named.pairs) {
    const int64_t expert = at(call.ids.cells, pair);
    result.cells(pair / call.ids.cols, expert / 32) |= int64_t{1} << expert % 32;
  }
  return result;
}

RouteResult result_of(const RouteCase& call) {
  const List& ids = call.ids.cells;
  NamedPairs named{call.ids, call.experts, call.count};
  std::ranges::stable_sort(named.pairs, {}, [&](int64_t pair) { return at(ids, pair); });

  RouteResult result{repeated(call.experts, 0), {}, {}, repeated(size_of(ids), -1), named.faults};
  auto next = named.pairs.begin();
  for (int64_t expert = 0; expert < call.experts; ++expert) {
    result.offsets.push_back(size_of(result.permutation));
    for (; next != named.pairs.end() && at(ids, *next) == expert; ++next) {
      ++at(result.counts, expert);
      at(result.inverse, *next) = size_of(result.permutation);
      result.permutation.push_back(*next);
    }
    while (size_of(result.permutation) % call.block != 0) result.permutation.push_back(-1);
  }
  if (call.has_end_offset) result.offsets.push_back(size_of(result.permutation));
  return result;
}

}  // namespace decodekit::test::oracle
