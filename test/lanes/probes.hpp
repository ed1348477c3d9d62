// Kernels such as an engine would write around the public warp and block functions. Each runs as
// one block, and every thread records the result that it got.
#pragma once

#include "decodekit/block/argmax.hpp"
#include "decodekit/block/copy_row.hpp"
#include "decodekit/block/masked_fill.hpp"
#include "decodekit/block/vertical_popcount.hpp"
#include "decodekit/grid/place.hpp"
#include "harness/backend.hpp"

namespace decodekit::test {

/// Three warps, so that nothing can rely on a power of two.
using ProbeTile = Tile<96, 7>;
/// It reads a mask three chunks at a time.
using DeepProbeTile = Tile<96, 70>;

enum class Scope : uint8_t { kWarp, kBlock };

template <class Index, class T>
struct PairProbe {
  using Shared = block::ArgmaxStorage;
  Scope scope;
  Index* keys;
  T* values;

  template <template <class, class> class Pair, class Lanes>
  DECODEKIT_LANE_FUNCTION void run(Lanes lanes, Shared& shared) const {
    const Pair<Index, T> mine{keys[lanes.rank], values[lanes.rank]};
    const Pair<Index, T> best = scope == Scope::kWarp
                                    ? warp::argmax(lanes, mine)
                                    : block::argmax<ProbeTile>(lanes, mine, shared);
    keys[lanes.rank] = best.key;
    values[lanes.rank] = best.value;
  }
};

/// Finds the argmax of a row and then, in the same storage, the argmax under a mask.
template <class T>
struct RowArgmaxProbe {
  using Shared = block::ArgmaxStorage;
  const T* row;
  uint32_t cols;
  MaskRow mask;
  int32_t* plain_keys;
  int32_t* masked_keys;
  T* masked_values;

  template <template <class, class> class Pair, class Lanes>
  DECODEKIT_LANE_FUNCTION void run(Lanes lanes, Shared& shared) const {
    plain_keys[lanes.rank] = block::argmax<ProbeTile>(lanes, row, cols, shared).key;
    Lanes::barrier();
    const auto best = block::argmax<DeepProbeTile>(lanes, row, cols, mask, shared);
    masked_keys[lanes.rank] = best.key;
    masked_values[lanes.rank] = best.value;
  }
};

/// Copies a row, masks the copy, and widens the masked copy.
template <class T>
struct RowEditProbe {
  using Shared = detail::NoShared;
  const T* row;
  uint32_t cols;
  MaskRow mask;
  T* copy;
  float* wide;

  template <template <class, class> class Pair, class Lanes>
  DECODEKIT_LANE_FUNCTION void run(Lanes lanes, Shared& /*shared*/) const {
    block::copy_row<ProbeTile>(lanes, row, copy, cols);
    Lanes::barrier();
    block::masked_fill<DeepProbeTile>(lanes, copy, cols, mask);
    Lanes::barrier();
    block::widen_row<ProbeTile>(lanes, copy, wide, cols);
  }
};

template <int Words>
struct PopcountProbe {
  using TileShape = Tile<ProbeTile::kThreads, Words>;
  using Shared = block::PopcountStorage<TileShape>;
  const uint32_t* words;
  uint32_t* of_warp;
  uint32_t* of_block;

  template <template <class, class> class Pair, class Lanes>
  DECODEKIT_LANE_FUNCTION void run(Lanes lanes, Shared& shared) const {
    uint32_t mine[TileShape::kItems];
    for (uint32_t i = 0; i < Words; ++i) mine[i] = words[lanes.rank * Words + i];
    of_warp[lanes.rank] = warp::vertical_popcount(lanes, mine);
    of_block[lanes.rank] = block::vertical_popcount<TileShape>(lanes, mine, shared);
  }
};

using AnyProbe =
    std::variant<PairProbe<int32_t, float>, PairProbe<int64_t, Half>, PairProbe<uint32_t, BFloat16>,
                 RowArgmaxProbe<float>, RowArgmaxProbe<BFloat16>, RowEditProbe<Half>,
                 RowEditProbe<BFloat16>, PopcountProbe<1>, PopcountProbe<2>, PopcountProbe<7>,
                 PopcountProbe<16>>;

template <class Probe, template <class, class> class Pair>
struct ProbeKernel {
  static constexpr uint32_t kThreads = ProbeTile::kThreads;
  using Params = Probe;
  using Shared = typename Probe::Shared;

  template <class Lanes>
  static DECODEKIT_LANE_FUNCTION void run(Lanes lanes, detail::Place place, Probe probe,
                                          Shared& shared) {
    Lanes::await_inputs();
    if (place.group == 0) probe.template run<Pair>(lanes, shared);
  }
};

/// `Pair` is the backend's usual pair of a key and a value.
template <template <class, class> class Pair, class LaneQueue>
Status launch_probe(LaneQueue& queue, const AnyProbe& any) {
  return std::visit(
      [&](auto probe) {
        return queue.template launch<ProbeKernel<decltype(probe), Pair>>({1}, probe);
      },
      any);
}

/// Each backend with lanes has a variant "little_scratch", whose queue gets this much.
inline constexpr std::size_t kLittleScratchBytes = 64;

/// Defined by each backend with lanes.
Status run_probe(Backend& backend, const AnyProbe& probe);

}  // namespace decodekit::test
