// The masks that the benchmarks use.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

#include "common/json_masks.hpp"

namespace bench {

/// The real masks come as they are mixed, or only those that allow under 1% or about 97%.
enum class MaskKind : uint8_t { kReal, kNearlyEmpty, kNearlyFull, kEmpty, kHalf, kFull };

inline const char* name_of(MaskKind kind) {
  constexpr std::array kNames{"real", "nearly empty", "nearly full", "empty", "half", "full"};
  return kNames[static_cast<std::size_t>(kind)];
}

/// `rows` masks of `words` words. Real masks are dealt like cards, so that their mix holds, and are
/// cut or repeated to the width.
inline std::vector<uint32_t> make_masks(MaskKind kind, std::size_t rows, std::size_t words) {
  using example::kJsonMaskWords;
  std::mt19937 random;
  std::vector<uint32_t> masks(rows * words, kind == MaskKind::kFull ? ~0U : 0U);
  if (kind == MaskKind::kHalf)
    std::generate(masks.begin(), masks.end(), [&] { return static_cast<uint32_t>(random()); });
  if (kind >= MaskKind::kEmpty) return masks;

  static const std::vector<uint32_t> real = example::read_json_masks();
  std::vector<const uint32_t*> deck;
  for (std::size_t row = 0; row < example::kJsonMasks; ++row) {
    const uint32_t* mask = &real[row * kJsonMaskWords];
    const bool nearly_empty =
        std::count(mask, mask + kJsonMaskWords, 0U) > int64_t{kJsonMaskWords / 2};
    if (kind == MaskKind::kReal || nearly_empty == (kind == MaskKind::kNearlyEmpty))
      deck.push_back(mask);
  }
  for (std::size_t row = 0; row < rows; ++row) {
    if (row % deck.size() == 0) std::shuffle(deck.begin(), deck.end(), random);
    for (std::size_t word = 0; word < words; word += kJsonMaskWords) {
      std::copy_n(deck[row % deck.size()], std::min(words - word, kJsonMaskWords),
                  &masks[row * words + word]);
    }
  }
  return masks;
}

/// The offsets that send `cols` columns to a random subset of the tokens, in ascending order.
inline std::vector<int64_t> make_token_map(std::size_t cols, std::size_t tokens) {
  std::vector<int64_t> all(tokens);
  std::iota(all.begin(), all.end(), 0);
  std::vector<int64_t> offsets;
  std::sample(all.begin(), all.end(), std::back_inserter(offsets), cols, std::mt19937{});
  std::transform(offsets.begin(), offsets.end(), all.begin(), offsets.begin(), std::minus{});
  return offsets;
}

}  // namespace bench
