// What the routing kernels share.
#pragma once

#include "decodekit/core/jobs/routing.hpp"
#include "decodekit/grid/place.hpp"

namespace decodekit {
namespace detail {

/// Spares the usual multiples a division.
DECODEKIT_FUNCTION uint32_t padded(uint32_t count, uint32_t multiple) {
  const bool is_power_of_two = (multiple & (multiple - 1)) == 0;
  return is_power_of_two ? (count + multiple - 1) & (0 - multiple) : round_up(count, multiple);
}

/// The ids of `Count` pairs that lie `Spacing` apart, with -1 for those at or past `end`.
template <uint32_t Count, uint32_t Spacing, class Id>
DECODEKIT_LANE_FUNCTION Array<Id, Count> load_ids(ExpertIds<Id> ids, uint32_t pair, uint32_t end) {
  Array<Id, Count> loaded;
  const uint32_t pairs_left = distance_to(end, pair);
  if (ids.stride == ids.slots) {
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < Count; ++i) {
      loaded.at[i] = i * Spacing < pairs_left ? load(ids.ids + pair + i * Spacing) : Id{-1};
    }
  } else {
    DECODEKIT_UNROLL
    for (uint32_t i = 0; i < Count; ++i, pair += Spacing) {
      loaded.at[i] =
          i * Spacing < pairs_left ? id_at(ids, pair / ids.slots, pair % ids.slots) : Id{-1};
    }
  }
  return loaded;
}

}  // namespace detail
}  // namespace decodekit
