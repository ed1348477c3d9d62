// The entry point of a kernel. With all that it includes, this is the embedded source.
#pragma once

#include "decodekit/grid/gather_rows.hpp"
#include "decodekit/grid/masked_fill.hpp"
#include "decodekit/grid/pack_bits.hpp"
#include "decodekit/grid/route_few.hpp"
#include "decodekit/grid/route_tokens.hpp"
#include "decodekit/grid/stage.hpp"
#include "decodekit/grid/stream_popcount.hpp"
#include "decodekit/grid/translate_masks.hpp"
#include "decodekit/grid/verify_draft.hpp"
#include "decodekit/grid/vertical_popcount.hpp"
#include "decodekit/metal_device.hpp"

// The parameters arrive as plain words, because Metal does not bind a struct that holds a pointer
// to pointers, such as a table of rows. The two sizes are those that the host computed.
// clang-format off
#define DECODEKIT_METAL_ENTRY(name, Kernel, params_bytes, shared_bytes)                           \
  static_assert(sizeof(Kernel::Params) == (params_bytes) &&                                       \
                sizeof(Kernel::Shared) == (shared_bytes),                                         \
                "decodekit: the host lays out a kernel's data differently");                      \
  [[kernel, max_total_threads_per_threadgroup(Kernel::kThreads)]] void name(                      \
      DECODEKIT_PARAMETER uint64_t* words [[buffer(0)]],                                          \
      threadgroup uint64_t* memory [[threadgroup(0)]],                                            \
      uint3 block [[threadgroup_position_in_grid]],                                               \
      uint3 blocks [[threadgroups_per_grid]],                                                     \
      uint32_t simdgroup [[simdgroup_index_in_threadgroup]],                                      \
      uint32_t lane [[thread_index_in_simdgroup]]) {                                              \
    Kernel::run(decodekit::metal::Lanes::at(simdgroup, lane),                                     \
                decodekit::detail::Place{block.x, blocks.x, block.y},                             \
                *reinterpret_cast<DECODEKIT_PARAMETER Kernel::Params*>(words),                    \
                *reinterpret_cast<threadgroup Kernel::Shared*>(memory));                          \
  }
// clang-format on
