// vertical_popcount, pack_bits and route_tokens, each on one input set, since an engine has just
// written it.
#include <bit>
#include <numeric>

#include "cpu/context.hpp"

namespace bench {
namespace {

std::size_t words_of(const ExpertsCase& input) { return (input.experts + 31) / 32; }

dk::BitMatrix<uint32_t> bit_matrix(uint32_t* words, const ExpertsCase& input) {
  return {words, input.tokens, input.experts, input.row_major ? words_of(input) : 1,
          input.row_major ? 1 : input.tokens};
}

std::size_t place_of(const ExpertsCase& input, std::size_t token, std::size_t word) {
  return input.row_major ? token * words_of(input) + word : word * input.tokens + token;
}

Measured time(Context& context, const Call& call, const void* from, std::size_t read, void* to,
              std::size_t written) {
  const Call floor = [&](std::size_t) { move_bytes(from, read, to, written); };
  return {context.time({{"decodekit", call}, {"floor", floor}}, read + written), read + written};
}

/// Two bits a word keep the check short, and the kernel's time does not depend on them.
Measured measure_popcount(Context& context, const ExpertsCase& input) {
  const std::size_t size = input.tokens * words_of(input);
  auto* words = context.input.hold<uint32_t>(size);
  std::generate_n(words, size, [random = std::minstd_rand{}]() mutable {
    const auto number = random();
    return 1U << number % 16 | 0x10000U << number / 16 % 16;
  });
  const std::size_t height = input.rows_per_tile == 0 ? input.tokens : input.rows_per_tile;
  const std::size_t tiles = input.rows_per_tile == 0 ? 0 : (input.tokens + height - 1) / height;
  auto* counts = context.output.hold<uint32_t>((tiles + 1) * input.experts);
  uint32_t* totals = counts + tiles * input.experts;
  std::optional<dk::Partials> partials;
  if (tiles != 0) {
    partials = input.tile_major
                   ? dk::Partials::tile_major(dk::Matrix{counts, tiles, input.experts}, height)
                   : dk::Partials{dk::Matrix{counts, input.experts, tiles}, height};
  }
  const Call popcount = [&](std::size_t) {
    must(dk::vertical_popcount(context.queue, bit_matrix(words, input),
                               dk::Span{totals, input.experts}, partials));
  };

  popcount(0);
  std::vector<uint32_t> expected_totals(input.experts);
  for (std::size_t tile = 0; tile * height < input.tokens; ++tile) {
    std::vector<uint32_t> expected(32 * words_of(input));
    for (std::size_t row = tile * height; row < std::min((tile + 1) * height, input.tokens);
         ++row) {
      for (std::size_t word = 0; word < words_of(input); ++word) {
        for (uint32_t bits = words[place_of(input, row, word)]; bits != 0; bits &= bits - 1)
          ++expected[32 * word + static_cast<std::size_t>(std::countr_zero(bits))];
      }
    }
    for (std::size_t col = 0; col < input.experts; ++col) {
      const std::size_t place = input.tile_major ? tile * input.experts + col : col * tiles + tile;
      must(tiles == 0 || counts[place] == expected[col], "a partial is wrong");
      expected_totals[col] += expected[col];
    }
  }
  must(std::equal(expected_totals.begin(), expected_totals.end(), totals), "a total is wrong");
  return time(context, popcount, words, size * 4, counts, (tiles + 1) * input.experts * 4);
}

template <class Id>
Measured measure_pack(Context& context, const ExpertsCase& input, const dk::Matrix<Id>& ids) {
  const std::size_t pairs = input.tokens * input.top;
  std::vector<uint32_t> expected(input.tokens * words_of(input));
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    const auto expert = static_cast<std::size_t>(ids.data[pair]);
    expected[place_of(input, pair / input.top, expert / 32)] |= 1U << expert % 32;
  }
  auto* words = context.output.hold<uint32_t>(expected.size());
  const Call pack = [&](std::size_t) {
    must(dk::pack_bits(context.queue, ids, bit_matrix(words, input)));
  };
  pack(0);
  must(std::equal(expected.begin(), expected.end(), words), "a word is wrong");
  return time(context, pack, ids.data, pairs * sizeof(Id), words, expected.size() * 4);
}

template <class Id>
Measured measure_route(Context& context, const ExpertsCase& input, const dk::Matrix<Id>& ids) {
  const std::size_t pairs = input.tokens * input.top;
  const auto places =
      static_cast<std::size_t>(dk::permutation_size(pairs, input.experts, input.block));
  const std::size_t written = places + pairs + 2 * input.experts;
  auto* permutation = context.output.hold<int32_t>(written);
  int32_t* inverse = permutation + places;
  int32_t* counts = inverse + pairs;
  int32_t* offsets = counts + input.experts;
  const Call route = [&](std::size_t) {
    must(dk::route_tokens(context.queue, ids,
                          {{counts, input.experts},
                           {offsets, input.experts},
                           {permutation, places},
                           {inverse, pairs}},
                          dk::RouteOptions{}.padded_to(input.block)));
  };

  route(0);
  std::vector<int32_t> seen(input.experts);
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    const auto expert = static_cast<std::size_t>(ids.data[pair]);
    const int32_t place = offsets[expert] + seen[expert]++;
    must(inverse[pair] == place && permutation[place] == static_cast<int32_t>(pair),
         "the routing is wrong");
  }
  must(std::equal(seen.begin(), seen.end(), counts), "a count is wrong");
  return time(context, route, ids.data, pairs * sizeof(Id), permutation, written * 4);
}

/// Gives each token distinct experts.
template <class Id>
Measured measure_on_ids(Context& context, const ExpertsCase& input) {
  const dk::Matrix ids{context.input.hold<Id>(input.tokens * input.top), input.tokens, input.top};
  std::minstd_rand random;
  std::vector<Id> experts(input.experts);
  std::ranges::iota(experts, 0);
  for (std::size_t pair = 0; pair < input.tokens * input.top; ++pair) {
    const std::size_t slot = pair % input.top;
    std::swap(experts[slot], experts[slot + random() % (input.experts - slot)]);
    ids.data[pair] = experts[slot];
  }
  return input.operation == Operation::kPack ? measure_pack(context, input, ids)
                                             : measure_route(context, input, ids);
}

}  // namespace

Measured measure_experts(Context& context, const ExpertsCase& input) {
  if (input.operation == Operation::kPopcount) return measure_popcount(context, input);
  if (input.id_bytes == 2) return measure_on_ids<int16_t>(context, input);
  return input.id_bytes == 4 ? measure_on_ids<int32_t>(context, input)
                             : measure_on_ids<int64_t>(context, input);
}

}  // namespace bench
