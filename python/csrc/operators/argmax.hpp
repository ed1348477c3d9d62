#pragma once

#include "decodekit/ops/argmax.hpp"
#include "rows.hpp"
#include "tokens.hpp"

namespace decodekit::pytorch {

template <class Backend>
struct ArgmaxOperator {
  static constexpr const char* kName = "argmax";
  static constexpr const char* kPlainSchema = "(Tensor logits, Tensor? index=None) -> Tensor";
  static constexpr const char* kOutArguments = "Tensor logits, Tensor(a!) out";

  static std::string general_arguments() {
    return RowsInput::schema("logits") +
           ", Tensor(a!) out, Tensor(b!)? values, int no_token, Tensor(c!)? error";
  }

  static Tensor plain(const Tensor& logits, const OptionalTensor& index) {
    Tensor out = new_tokens(logits, index);
    general(RowsInput{logits, index}, out, {}, kNoToken, {});
    return out;
  }

  static void into(const Tensor& logits, const Tensor& out) {
    general(RowsInput{logits}, out, {}, kNoToken, {});
  }

  static void general(const RowsInput& input, const Tensor& out, const OptionalTensor& values,
                      int64_t no_token, const OptionalTensor& error) {
    Call call{"logits", input.first("logits"), error};
    call.combines_blocks();
    const CheckedRows logits{call, "logits", input};
    const Operand tokens = call.writes("out", out);
    logits.require_one_each(tokens);
    logits.first().visit<float, Half, BFloat16, int32_t, Float8E4M3, Float8E5M2>([&](auto type) {
      using T = decltype(type);
      std::optional<Span<T>> winners;
      if (values) call.writes("values", *values).visit_span<T>([&](auto span) { winners = span; });
      call.launch<Backend>([&](auto& queue) {
        return argmax(queue, logits.as<T>(), as_tokens(tokens, no_token), winners);
      });
    });
  }
};

}  // namespace decodekit::pytorch
