#pragma once

#include "decodekit/core/dtype.hpp"
#include "decodekit/core/tile.hpp"
#include "decodekit/warp/masked_fill.hpp"

namespace decodekit {
namespace block {

/// Overwrites the columns of a row that the mask bans. Every thread of a block of the tile's size
/// makes the same call; put a barrier before any of them reads the row.
template <class TileShape, class Lanes, class T>
DECODEKIT_LANE_FUNCTION void masked_fill(Lanes lanes, DECODEKIT_GLOBAL T* row, uint32_t cols,
                                         MaskRow mask, T fill = lowest<T>()) {
  using Bits = BitsOf<T>;
  using Filling = detail::FillByWords<detail::masked_vectors<TileShape, Bits>(),
                                      detail::mask_depth<TileShape>()>;
  detail::fill_chunks<Filling>(lanes, detail::block_team<TileShape>(lanes),
                               reinterpret_cast<DECODEKIT_GLOBAL Bits*>(row), cols, mask,
                               detail::bit_cast<Bits>(fill));
}

}  // namespace block
}  // namespace decodekit
