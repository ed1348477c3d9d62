// The probes of lanes/probes.hpp, as an engine would write them in Metal.
namespace dk = decodekit;
using ProbeTile = dk::Tile<96, 7>;
/// It reads a mask three chunks at a time.
using DeepProbeTile = dk::Tile<96, 70>;

template <class Index, class T>
struct PairProbe {
  using Shared = dk::block::ArgmaxStorage;
  bool whole_block;
  device Index* keys;
  device T* values;

  void run(dk::metal::Lanes lanes, threadgroup Shared& shared) const thread {
    const dk::KeyValuePair<Index, T> mine{keys[lanes.rank], values[lanes.rank]};
    const auto best = whole_block ? dk::block::argmax<ProbeTile>(lanes, mine, shared)
                                  : dk::warp::argmax(lanes, mine);
    const dk::ArgMax better{};
    keys[lanes.rank] = better(mine, best).key;
    values[lanes.rank] = better(mine, best).value;
  }
};

template <class T>
struct RowArgmaxProbe {
  using Shared = dk::block::ArgmaxStorage;
  device const T* row;
  uint32_t cols;
  dk::MaskRow mask;
  device int32_t* plain_keys;
  device int32_t* masked_keys;
  device T* masked_values;

  void run(dk::metal::Lanes lanes, threadgroup Shared& shared) const thread {
    plain_keys[lanes.rank] = dk::block::argmax<ProbeTile>(lanes, row, cols, shared).key;
    dk::metal::Lanes::barrier();
    const auto best = dk::block::argmax<DeepProbeTile>(lanes, row, cols, mask, shared);
    masked_keys[lanes.rank] = best.key;
    masked_values[lanes.rank] = best.value;
  }
};

template <class T>
struct RowEditProbe {
  using Shared = dk::detail::NoShared;
  device const T* row;
  uint32_t cols;
  dk::MaskRow mask;
  device T* copy;
  device float* wide;

  void run(dk::metal::Lanes lanes, threadgroup Shared& /*shared*/) const thread {
    dk::block::copy_row<ProbeTile>(lanes, row, copy, cols);
    dk::metal::Lanes::barrier();
    dk::block::masked_fill<DeepProbeTile>(lanes, copy, cols, mask);
    dk::metal::Lanes::barrier();
    dk::block::widen_row<ProbeTile>(lanes, copy, wide, cols);
  }
};

template <int Words>
struct PopcountProbe {
  using TileShape = dk::Tile<ProbeTile::kThreads, Words>;
  using Shared = dk::block::PopcountStorage<TileShape>;
  device const uint32_t* words;
  device uint32_t* of_warp;
  device uint32_t* of_block;

  void run(dk::metal::Lanes lanes, threadgroup Shared& shared) const thread {
    uint32_t mine[Words];
    for (uint32_t i = 0; i < Words; ++i) mine[i] = words[lanes.rank * Words + i];
    of_warp[lanes.rank] = dk::warp::vertical_popcount(lanes, mine);
    of_block[lanes.rank] = dk::block::vertical_popcount<TileShape>(lanes, mine, shared);
  }
};

template <class Probe>
struct ProbeKernel {
  static constant constexpr uint32_t kThreads = ProbeTile::kThreads;
  using Params = Probe;
  using Shared = typename Probe::Shared;

  static void run(dk::metal::Lanes lanes, dk::detail::Place /*place*/, Probe probe,
                  threadgroup Shared& shared) {
    probe.run(lanes, shared);
  }
};
