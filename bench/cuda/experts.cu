// vertical_popcount, pack_bits and route_tokens, each on one input set, since an engine has just
// written it.
#include <cub/device/device_radix_sort.cuh>
#include <numeric>

#include "cuda/measure.cuh"

namespace bench {
namespace {

using dk::detail::ceil_div;
using List = std::vector<int32_t>;

/// Each token's distinct experts.
List random_ids(const ExpertsCase& input) {
  std::minstd_rand random;
  List experts(input.experts);
  std::iota(experts.begin(), experts.end(), 0);
  List chosen(input.tokens * input.top);
  for (std::size_t pair = 0; pair < chosen.size(); ++pair) {
    const std::size_t slot = pair % input.top;
    std::swap(experts[slot], experts[slot + random() % (input.experts - slot)]);
    chosen[pair] = experts[slot];
  }
  return chosen;
}

/// The pairs of each expert in each tile, laid out as the case's partials are.
List count_pairs(const ExpertsCase& input, const List& ids, std::size_t rows_per_tile) {
  if (rows_per_tile == 0) return {};
  const std::size_t tiles = ceil_div(input.tokens, rows_per_tile);
  List counts(input.experts * tiles);
  for (std::size_t pair = 0; pair < ids.size(); ++pair) {
    const auto expert = static_cast<std::size_t>(ids[pair]);
    const std::size_t tile = pair / input.top / rows_per_tile;
    ++counts[input.tile_major ? tile * input.experts + expert : expert * tiles + tile];
  }
  return counts;
}

/// Checks pack_bits and vertical_popcount together, and times one of them.
template <class Id>
void measure_bits(Measurement& measurement, const ExpertsCase& input, const List& host_ids,
                  const dk::Matrix<Id>& ids) {
  const std::size_t tokens = input.tokens;
  const std::size_t experts = input.experts;
  const std::size_t height = input.rows_per_tile;
  const std::size_t words = ceil_div<std::size_t>(experts, 32);
  const std::size_t tiles = height == 0 ? 0 : ceil_div(tokens, height);
  const Array<uint32_t> packed{tokens * words};
  const Array<int32_t> totals{experts};
  const Array<int32_t> counts{experts * tiles};
  const dk::BitMatrix bits{packed.data(), tokens, experts, input.row_major ? words : 1,
                           input.row_major ? 1 : tokens};
  std::optional<dk::Partials> partials;
  if (tiles != 0) {
    partials = input.tile_major
                   ? dk::Partials::tile_major(dk::Matrix{counts.data(), tiles, experts}, height)
                   : dk::Partials{dk::Matrix{counts.data(), experts, tiles}, height};
  }
  const Call pack = [&](std::size_t) { must(dk::pack_bits(measurement.queue(), ids, bits)); };
  const Call popcount = [&](std::size_t) {
    must(dk::vertical_popcount(measurement.queue(), bits, totals.span(), partials));
  };
  pack(0);
  popcount(0);
  must(totals.to_host() == count_pairs(input, host_ids, tokens) &&
           counts.to_host() == count_pairs(input, host_ids, height),
       "the counts are wrong");

  if (input.operation == Operation::kPack) {
    measurement.time_decodekit(1, pack);
    measurement.time_floor(1, host_ids.size() * sizeof(Id), tokens * words * 4);
  } else {
    measurement.time_decodekit(1, popcount);
    measurement.time_floor(1, tokens * words * 4, experts * (tiles + 1) * 4);
  }
}

/// CUB's stable sort of the pairs by expert, on 32-bit ids.
class Sort {
 public:
  Sort(cudaStream_t stream, const List& ids, std::size_t experts)
      : stream_(stream),
        id_bits_(static_cast<int>(std::ceil(std::log2(experts)))),
        ids_(std::vector<uint32_t>(ids.begin(), ids.end())),
        sorted_ids_(ids.size()),
        pairs_(counting(ids.size())),
        sorted_pairs_(ids.size()),
        bytes_(sort(nullptr, 0)),
        temporary_(bytes_) {}

  void run() const { sort(temporary_.data(), bytes_); }
  [[nodiscard]] List sorted_pairs() const { return sorted_pairs_.to_host(); }

 private:
  static List counting(std::size_t size) {
    List numbers(size);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
  }

  /// Returns the bytes of temporary memory that it needs.
  std::size_t sort(void* temporary, std::size_t bytes) const {
    must(cub::DeviceRadixSort::SortPairs(temporary, bytes, ids_.data(), sorted_ids_.data(),
                                         pairs_.data(), sorted_pairs_.data(),
                                         static_cast<int>(ids_.span().size), 0, id_bits_, stream_));
    return bytes;
  }

  cudaStream_t stream_;
  int id_bits_;
  Array<uint32_t> ids_;
  Array<uint32_t> sorted_ids_;
  Array<int32_t> pairs_;
  Array<int32_t> sorted_pairs_;
  std::size_t bytes_;
  Array<char> temporary_;
};

/// The counts, offsets, permutation and inverse that follow from sorted pairs.
std::array<List, 4> routing_of(const ExpertsCase& input, const List& ids, const List& sorted_pairs,
                               std::size_t capacity) {
  const List counts = count_pairs(input, ids, input.tokens);
  List offsets;
  List permutation;
  List inverse(ids.size());
  auto pair = sorted_pairs.begin();
  for (const int32_t count : counts) {
    offsets.push_back(static_cast<int32_t>(permutation.size()));
    for (const auto end = pair + count; pair != end; ++pair) {
      inverse[static_cast<std::size_t>(*pair)] = static_cast<int32_t>(permutation.size());
      permutation.push_back(*pair);
    }
    permutation.resize(dk::detail::round_up(permutation.size(), input.block), -1);
  }
  permutation.resize(capacity, -1);
  return {counts, offsets, permutation, inverse};
}

/// CUB only sorts: it gives neither counts nor offsets nor padding nor the inverse.
template <class Id>
void measure_routing(Measurement& measurement, const ExpertsCase& input, const List& host_ids,
                     const dk::Matrix<Id>& ids) {
  const std::size_t pairs = host_ids.size();
  const auto capacity =
      static_cast<std::size_t>(dk::permutation_size(pairs, input.experts, input.block));
  const Array<int32_t> counts{input.experts};
  const Array<int32_t> offsets{input.experts};
  const Array<int32_t> permutation{capacity};
  const Array<int32_t> inverse{pairs};
  const Call route = [&](std::size_t) {
    must(dk::route_tokens(measurement.queue(), ids,
                          {counts.span(), offsets.span(), permutation.span(), inverse.span()},
                          dk::RouteOptions{}.padded_to(input.block)));
  };
  const Sort sort{measurement.queue().stream(), host_ids, input.experts};
  sort.run();
  route(0);
  must(std::array{counts.to_host(), offsets.to_host(), permutation.to_host(), inverse.to_host()} ==
           routing_of(input, host_ids, sort.sorted_pairs(), capacity),
       "the routing is wrong");

  measurement.time_decodekit(1, route);
  measurement.time("CUB", 1, [&](std::size_t) { sort.run(); });
  measurement.time_floor(1, pairs * sizeof(Id), (2 * input.experts + capacity + pairs) * 4);
}

template <class Id>
void measure_with(Measurement& measurement, const ExpertsCase& input) {
  const List host_ids = random_ids(input);
  const Array<Id> ids{std::vector<Id>(host_ids.begin(), host_ids.end())};
  (input.operation == Operation::kRoute
       ? measure_routing<Id>
       : measure_bits<Id>)(measurement, input, host_ids, {ids.data(), input.tokens, input.top});
}

}  // namespace

void measure_experts(Measurement& measurement, const ExpertsCase& input) {
  if (input.id_bytes == 2) return measure_with<int16_t>(measurement, input);
  if (input.id_bytes == 4) return measure_with<int32_t>(measurement, input);
  measure_with<int64_t>(measurement, input);
}

}  // namespace bench
