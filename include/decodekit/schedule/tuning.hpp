// The default tiles, and the sizes at which one gives way to another. They were measured on an
// H100; none of them affects a result.
#pragma once

#include "decodekit/core/pack.hpp"
#include "decodekit/core/tile.hpp"

namespace decodekit::detail::tuning {

template <int Threads, int Vectors, class Bits>
using VectorTile = Tile<Threads, Vectors* static_cast<int>(per_vector<Bits>())>;

// Rows of logits.

template <class Bits>
using FillTile = VectorTile<256, 4, Bits>;
template <class Bits>
using ShortRowTile = VectorTile<128, 2, Bits>;
/// For an argmax whose lanes would spend more on finding and reducing their rows than on reading.
template <class Bits>
using BusyShortRowTile = VectorTile<128, 4, Bits>;
/// A token map costs two loads per column, so the columns go to many threads.
template <int Threads, class Bits>
using TokenMapTile = Tile<Threads, static_cast<int>(larger(per_vector<Bits>(), 8U))>;
/// Under a mask, each lane takes a whole mask word.
template <int Threads, bool Masked, class Bits>
using ScanTile = Tile<Threads, Masked ? 32 : VectorTile<Threads, 4, Bits>::kItems>;
/// It reads the mask four chunks at a time.
using DeepScanTile = Tile<256, 128>;
using NarrowScanTile = Tile<128, 32>;
template <class Unit>
using CopyTile = VectorTile<256, 4, Unit>;
template <class Unit>
using SmallCopyTile = VectorTile<128, 1, Unit>;

/// A row this short always gets a warp or less, and one of up to kManyShortRowBytes does when there
/// are kManyRowsPerProcessor rows.
inline constexpr uint64_t kShortRowBytes = 2048;
inline constexpr uint64_t kManyShortRowBytes = 4096;
inline constexpr uint32_t kManyRowsPerProcessor = 8;
inline constexpr uint32_t kNarrowScanColumns = 8192;
inline constexpr uint64_t kWideTileRowBytes = 1 << 18;

/// Short rows get more lanes than they need until they fill a processor this far. So many lanes
/// take a row's head and tail in a step or two.
inline constexpr uint64_t kSpareLanesPerProcessor = 512;
inline constexpr uint32_t kLanesForEdges = 8;

/// Teams come in powers of two. Where that would leave much of a busy one idle, a narrower team
/// takes several passes.
constexpr bool fills_busy_team(uint64_t vectors) {
  return vectors > 8 &&
         8 * vectors > 9 * uint64_t{floor_power_of_two(static_cast<uint32_t>(vectors) - 1)};
}
inline constexpr uint32_t kMaxShortRowPasses = 3;

/// Up to these sizes a call is bound by latency.
inline constexpr double kFewRowsBytes = 32e6;
inline constexpr double kBusyCallBytes = 2e6;
inline constexpr double kTinyCallBytes = 1e6;

/// What memory can deliver while it would idle between two kernels, so that a selection may as well
/// prefetch logits that it turns out not to need.
inline constexpr uint32_t kIdleMemoryBytes = 5'000'000;

inline constexpr uint32_t kMaxPassesInOneWave = 3;
/// An argmax that looks its rows up can prefetch nothing early. It gains more from leaving half of
/// the device to the next kernel's start.
inline constexpr uint32_t kMaxPassesInHalfAWave = 8;

/// Without clusters, this many passes take less time than a second launch.
constexpr uint32_t max_passes_in_one_block(bool skips) { return skips ? 2 : 3; }

// Below, `waves` is how often a scan would fill the device if each warp took one chunk.

/// Short blocks end a call evenly. They grow only where a warp has too little work to set against
/// its start: when it skips, or has to look up its row.
constexpr uint32_t passes_in_many_waves(bool skips, bool looks_up, uint32_t depth, uint64_t waves) {
  const auto more = static_cast<uint32_t>(smaller<uint64_t>(waves / 16, 3));
  if (depth > 1) return depth * (1 + more);
  if (skips) return waves < 4 ? 2 : 4 + more;
  return waves >= (looks_up ? 4 : 8) ? 2 : 1;
}

/// A deep scan saves trips to memory, which shows in a short call and in a very long one of sparse
/// masks. In between, it gains less than it loses by having fewer warps.
constexpr bool gains_from_depth(uint64_t waves) { return waves < 16 || waves >= 40; }

/// Its whole rounds must still nearly fill the device.
constexpr uint32_t min_deep_blocks(uint32_t wave) { return wave * 7 / 8; }

using TranslateTile = Tile<160, 8>;
using SmallTranslateTile = Tile<160, 4>;

/// Translating masks takes a launch, and works on 32 rows at once. A scan gains sooner than a fill,
/// since it can then skip logits.
constexpr bool is_worth_translating(uint32_t rows, uint32_t cols, bool scans, uint32_t processors) {
  return rows >= 8 && uint64_t{rows} * cols >= uint64_t{processors} * (scans ? 7500 : 16'000);
}

// Vertical popcount.

using TinyPopcountTile = Tile<128, 1>;
using SmallPopcountTile = Tile<256, 4>;
using LargePopcountTile = Tile<256, 8>;
using HugePopcountTile = Tile<256, 16>;
using StreamTile = Tile<256, 16>;
using DeepStreamTile = Tile<512, 32>;
/// Up to this many words for each processor, and this many partials of tiles over 32 rows, a
/// popcount is bound by latency.
inline constexpr uint32_t kSmallPopcountWords = 20'000;
inline constexpr uint32_t kMaxSummedPartials = 300;
/// So many for each processor stay in the cache while they are counted.
constexpr uint32_t cached_popcount_words(bool has_small_tiles) {
  return has_small_tiles ? 45'000 : 30'000;
}
/// Up to this many words for each processor, the warps of a stream take only a step or two.
inline constexpr uint32_t kShortStreamWords = 8192;
/// A taller piece is worth adding up bitwise before its columns are counted.
inline constexpr uint32_t kMaxPieceRows = 128;

// Routing.

using PackTile = Tile<128, 8>;
using WidePackTile = Tile<64, 32>;
/// A thread compares an expert with this many words of 32 pairs.
using FewestPairsTile = Tile<128, 2>;
using FewPairsTile = Tile<256, 4>;
using CountTile = Tile<512, 8>;
using RouteTile = Tile<256, 8>;
using DeepRouteTile = Tile<256, 16>;
using ManyExpertsRouteTile = Tile<512, 8>;
/// Above this, a second launch costs less than having every block count every pair.
constexpr uint32_t max_pairs_in_one_launch(uint32_t experts) {
  return 12288 + 20 * distance_to(experts, 256);
}
/// A pass over a batch's pairs takes as long as this many over the batches' counts, since part of
/// the batch is counted twice.
inline constexpr uint32_t kCountingCost = 2;

}  // namespace decodekit::detail::tuning
