#pragma once

#include "decodekit/backend/cpu/argmax.hpp"
#include "decodekit/backend/cpu/faults.hpp"
#include "decodekit/backend/cpu/gather_rows.hpp"
#include "decodekit/backend/cpu/masked_fill.hpp"
#include "decodekit/backend/cpu/pack_bits.hpp"
#include "decodekit/backend/cpu/route_tokens.hpp"
#include "decodekit/backend/cpu/vertical_popcount.hpp"

namespace decodekit::cpu {

/// Finishes each call before it returns. Tiles are accepted and have no effect.
class Queue {
 public:
  static constexpr bool kUsesHostMemory = true;

  /// Runs on the calling thread alone.
  Queue() = default;
  /// Shares large calls among an engine's threads, which may all be in a caller's transform at
  /// once.
  explicit Queue(Threads threads) { processor_.threads = std::move(threads); }

  /// With an error word, a bad index sets a Fault bit there and its position is inactive. Without
  /// one, the call fails and changes nothing.
  void set_error_word(uint32_t* word) { error_word_ = word; }
  [[nodiscard]] uint32_t* error_word() const { return error_word_; }

  /// Uses the widest instruction set of the machine that is no wider than `limit`.
  void limit_instruction_set(InstructionSet limit) {
    processor_.instructions = detail::smaller(limit, widest_instruction_set());
  }
  [[nodiscard]] InstructionSet instruction_set() const { return processor_.instructions; }

  template <class TileShape, class Job>
  Status run(const Job& given) {
    const auto job = detail::cpu::with_survey(processor_, given);
    const detail::cpu::Faults faults = detail::cpu::find_faults(processor_, job);
    if (faults.kinds != kNoFault) {
      if (error_word_ == nullptr) return faults.first;
      *error_word_ |= faults.kinds;
    }
    detail::cpu::execute(processor_, job);
    return {};
  }

 private:
  detail::cpu::Processor processor_;
  uint32_t* error_word_ = nullptr;
};

}  // namespace decodekit::cpu
