// argmax of short rows, which have no time for the bookkeeping of long ones.
#pragma once

#include "decodekit/backend/cpu/block_argmax.hpp"
#include "decodekit/backend/cpu/row_walk.hpp"
#include "decodekit/core/jobs/argmax.hpp"

namespace decodekit::detail::cpu {

struct ShortRows {
  /// A row is searched in one go, with its column numbers in lanes as wide as the elements.
  template <class Format>
  static bool takes(const ArgmaxJob<Format>& job) {
    constexpr uint32_t kSize = sizeof(typename Format::Bits);
    return job.cols <= (kSize == 1 ? UINT8_MAX + 1 : kLookAheadBytes / kSize);
  }

  /// Uses the widest vectors that a row fills.
  template <uint32_t Bytes, class Format>
  static DECODEKIT_SIMD void run(const ArgmaxJob<Format>& shared, Range positions) {
    using Bits = typename Format::Bits;
    constexpr bool kIsNarrowest = Bytes <= smaller<uint32_t>(kNarrowestVector, 8 * sizeof(Bits));
    if constexpr (!kIsNarrowest) {
      if (shared.cols * sizeof(Bits) < Bytes) return run<Bytes / 2>(shared, positions);
    }
    // A copy, which the compiler need not read again after each store.
    const auto job = shared;
    const auto pick = [&](uint32_t position, const Bits* logits,
                          uint64_t ahead) DECODEKIT_SIMD_LAMBDA {
      Candidate winner = no_candidate();
      if (logits != nullptr) {
        winner.column = kIsNarrowest
                            ? best_in_block<Format, Bytes>(logits, job.cols, NoMask{}, ahead)
                            : best_by_vectors<Format, Bytes>(logits, job.cols, NoMask{}, ahead);
      }
      emit(job, position, logits, winner);
    };
    for_each_row(shared.logits, job.positions, job.cols, positions, pick);
  }
};

}  // namespace decodekit::detail::cpu
