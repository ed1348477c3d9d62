// vertical_popcount, pack_bits and route_tokens, each on one input set, since an engine has just
// written it.
#include <cub/device/device_radix_sort.cuh>
#include <numeric>

#include "cuda/measure.cuh"

namespace bench {
namespace {

/// Each token's distinct experts, and their bit matrix.
struct Batch {
  Batch(dk::cuda::Queue& queue, const ExpertsCase& shape)
      : input(shape),
        words((input.experts + 31) / 32),
        host_ids(random_ids()),
        ids(host_ids),
        packed(input.tokens * words) {
    pack(queue);
  }

  [[nodiscard]] std::vector<int32_t> random_ids() const {
    std::minstd_rand random;
    std::vector<int32_t> experts(input.experts);
    std::iota(experts.begin(), experts.end(), 0);
    std::vector<int32_t> chosen(input.tokens * input.top);
    for (std::size_t pair = 0; pair < chosen.size(); ++pair) {
      const std::size_t slot = pair % input.top;
      std::swap(experts[slot], experts[slot + random() % (input.experts - slot)]);
      chosen[pair] = experts[slot];
    }
    return chosen;
  }

  [[nodiscard]] dk::Matrix<int32_t> id_matrix() const {
    return {ids.data(), input.tokens, input.top};
  }

  [[nodiscard]] dk::BitMatrix<uint32_t> bits() const {
    return {packed.data(), input.tokens, input.experts, input.row_major ? words : 1,
            input.row_major ? 1 : input.tokens};
  }

  void pack(dk::cuda::Queue& queue) const { must(dk::pack_bits(queue, id_matrix(), bits())); }

  /// The pairs of each expert in each of `tiles` tiles.
  [[nodiscard]] std::vector<int32_t> count(std::size_t tiles, std::size_t rows_per_tile) const {
    std::vector<int32_t> counts(input.experts * tiles);
    for (std::size_t pair = 0; pair < host_ids.size() && tiles > 0; ++pair) {
      ++counts[static_cast<std::size_t>(host_ids[pair]) * tiles + pair / input.top / rows_per_tile];
    }
    return counts;
  }

  ExpertsCase input;
  std::size_t words;
  std::vector<int32_t> host_ids;
  Array<int32_t> ids;
  Array<uint32_t> packed;
};

/// Checks pack_bits and vertical_popcount together, and times one of them.
void measure_bits(Measurement& measurement, const Batch& batch) {
  const std::size_t tokens = batch.input.tokens;
  const std::size_t experts = batch.input.experts;
  const std::size_t rows_per_tile = batch.input.rows_per_tile;
  const std::size_t tiles = rows_per_tile == 0 ? 0 : (tokens + rows_per_tile - 1) / rows_per_tile;
  const Array<int32_t> totals{experts};
  const Array<int32_t> counts{experts * tiles};
  std::optional<dk::Partials> partials;
  if (tiles != 0) partials.emplace(dk::Matrix{counts.data(), experts, tiles}, rows_per_tile);
  const Call popcount = [&](std::size_t) {
    must(dk::vertical_popcount(measurement.queue(), batch.bits(), totals.span(), partials));
  };
  popcount(0);
  must(totals.to_host() == batch.count(1, tokens) &&
           counts.to_host() == batch.count(tiles, rows_per_tile),
       "the counts are wrong");

  const std::size_t bit_bytes = tokens * batch.words * 4;
  if (batch.input.operation == Operation::kPack) {
    measurement.time_decodekit(1, [&](std::size_t) { batch.pack(measurement.queue()); });
    measurement.time_floor(1, tokens * batch.input.top * 4, bit_bytes);
  } else {
    measurement.time_decodekit(1, popcount);
    measurement.time_floor(1, bit_bytes, experts * (tiles + 1) * 4);
  }
}

/// CUB only sorts: it gives neither counts nor offsets nor the inverse.
void measure_routing(Measurement& measurement, const Batch& batch) {
  const std::size_t pairs = batch.host_ids.size();
  const Array<int32_t> counts{batch.input.experts};
  const Array<int32_t> offsets{batch.input.experts};
  const Array<int32_t> permutation{pairs};
  const Array<int32_t> inverse{pairs};
  const Call route = [&](std::size_t) {
    must(dk::route_tokens(measurement.queue(), batch.id_matrix(),
                          {counts.span(), offsets.span(), permutation.span(), inverse.span()}));
  };

  std::vector<int32_t> numbers(pairs);
  std::iota(numbers.begin(), numbers.end(), 0);
  const Array<int32_t> pair_numbers{numbers};
  const Array<int32_t> sorted_numbers{pairs};
  const Array<uint32_t> sorted_ids{pairs};
  const auto id_bits = static_cast<int>(std::ceil(std::log2(batch.input.experts)));
  std::size_t bytes = 0;
  const auto sort = [&](void* temporary) {
    must(cub::DeviceRadixSort::SortPairs(
        temporary, bytes, reinterpret_cast<const uint32_t*>(batch.ids.data()), sorted_ids.data(),
        pair_numbers.data(), sorted_numbers.data(), static_cast<int>(pairs), 0, id_bits,
        measurement.queue().stream()));
  };
  sort(nullptr);
  const Array<char> temporary{bytes};
  sort(temporary.data());
  route(0);
  must(permutation.to_host() == sorted_numbers.to_host() &&
           counts.to_host() == batch.count(1, batch.input.tokens),
       "the routing is wrong");

  measurement.time_decodekit(1, route);
  measurement.time("CUB", 1, [&](std::size_t) { sort(temporary.data()); });
  measurement.time_floor(1, pairs * 4, pairs * 8);
}

}  // namespace

void measure_experts(Measurement& measurement, const ExpertsCase& input) {
  const Batch batch{measurement.queue(), input};
  (input.operation == Operation::kRoute ? measure_routing : measure_bits)(measurement, batch);
}

}  // namespace bench
