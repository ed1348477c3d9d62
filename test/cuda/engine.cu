#include "cuda/engine.hpp"
#include "decodekit/cuda.cuh"

namespace decodekit::test {
namespace {

template <class T>
Status decode(cuda::Queue& queue, const EngineStep& step) {
  const Matrix logits{static_cast<const T*>(step.logits.data), step.logits.rows, step.logits.cols};
  if constexpr (sizeof(T) > 1) {
    const Matrix copy{static_cast<T*>(step.masked_copy), logits.rows, logits.cols};
    DECODEKIT_TRY(gather_rows(queue, logits, RowMap{}, copy));
    DECODEKIT_TRY(masked_fill(queue, copy, step.mask));
    DECODEKIT_TRY(select_tokens(queue, logits, step.mask, step.tokens));
  }
  return argmax(queue, logits, step.unmasked_tokens);
}

Status run(cuda::Queue& queue, const EngineStep& step) {
  const BitMatrix bits{step.mask.data, step.mask.rows, step.totals.size};
  DECODEKIT_TRY(vertical_popcount(queue, bits, step.totals));
  DECODEKIT_TRY(route_tokens(queue, step.ids, step.routing));
  if (step.type == Type::kFp16) return decode<__half>(queue, step);
  if (step.type == Type::kBf16) return decode<__nv_bfloat16>(queue, step);
  if (step.type == Type::kFp8E4M3) return decode<__nv_fp8_e4m3>(queue, step);
  if (step.type == Type::kFp8E5M2) return decode<__nv_fp8_e5m2>(queue, step);
  return decode<float>(queue, step);
}

}  // namespace

/// Never called. With it, the check for spilled registers sees the kernels that a step lacks.
Status verify_and_widen(cuda::Queue& queue, Matrix<const __half> logits, Bitmask mask,
                        const Drafts& drafts, const Verified& verified, Matrix<float> widened) {
  DECODEKIT_TRY(verify_draft(queue, logits, mask, drafts, verified));
  return gather_rows(queue, logits, RowMap{}, widened);
}

}  // namespace decodekit::test

void run_engine_step(cudaStream_t stream, const decodekit::test::EngineStep& step,
                     decodekit::Status& status) {
  decodekit::cuda::Queue queue{stream};
  status = decodekit::test::run(queue, step);
  // The queue's scratch memory must outlive its kernels.
  cudaStreamSynchronize(stream);
}
