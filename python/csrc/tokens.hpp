// The tensors that selections write.
#pragma once

#include "call.hpp"
#include "decodekit/core/tokens.hpp"

namespace decodekit::pytorch {

inline constexpr int64_t kNoToken = -1;

/// One int64 for each index, or else for each row of the logits.
inline Tensor new_tokens(const Tensor& logits, const std::optional<Tensor>& index) {
  const Sizes sizes = index ? index->sizes() : row_sizes("logits", logits.sizes());
  return new_tensor(logits, sizes, ScalarType::Long);
}

inline Tokens as_tokens(const Operand& out, int64_t no_token) {
  return out.visit_span<int64_t, int32_t>([&](auto span) { return Tokens{span, no_token}; });
}

}  // namespace decodekit::pytorch
