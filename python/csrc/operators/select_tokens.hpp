#pragma once

#include "decodekit/ops/select_tokens.hpp"
#include "masked_rows.hpp"
#include "tokens.hpp"

namespace decodekit::pytorch {

template <class Backend>
struct SelectTokensOperator {
  static constexpr const char* kName = "select_tokens";
  static constexpr const char* kPlainSchema =
      "(Tensor logits, Tensor mask, Tensor? index=None, Tensor? mask_index=None) -> Tensor";
  static constexpr const char* kOutArguments =
      "Tensor logits, Tensor mask, Tensor? index, Tensor? mask_index, Tensor(a!) out";

  static std::string general_arguments() {
    return MaskedRowsInput::schema() +
           ", Tensor(a!) out, bool as_keys, int no_token, Tensor(b!)? error";
  }

  static Tensor plain(const Tensor& logits, const Tensor& mask, const OptionalTensor& index,
                      const OptionalTensor& mask_index) {
    Tensor out = new_tokens(logits, index);
    into(logits, mask, index, mask_index, out);
    return out;
  }

  static void into(const Tensor& logits, const Tensor& mask, const OptionalTensor& index,
                   const OptionalTensor& mask_index, const Tensor& out) {
    general({logits, mask, index, mask_index}, out, false, kNoToken, {});
  }

  static void general(const MaskedRowsInput& input, const Tensor& out, bool as_keys,
                      int64_t no_token, const OptionalTensor& error) {
    Call call{"logits", input.logits.first("logits"), error};
    call.combines_blocks();
    const MaskedRows rows{call, input};
    const Operand results = call.writes("out", out);
    rows.logits().require_one_each(results);
    const Tokens tokens =
        as_keys ? results.visit_span<int64_t>([](auto keys) { return Tokens{ShardKeys{keys}}; })
                : as_tokens(results, no_token);
    rows.launch<Backend>(call, [&](auto& queue, auto& logits, auto& masks, auto& vocabulary) {
      return select_tokens(queue, logits, masks, tokens, vocabulary);
    });
  }
};

template <class Backend>
struct TokensFromKeysOperator {
  static constexpr const char* kName = "tokens_from_keys";
  static constexpr const char* kPlainSchema = "(Tensor keys) -> Tensor";

  static std::string general_arguments() {
    return "Tensor keys, Tensor? token_map, Tensor(a!) out, int no_token, Tensor(b!)? error";
  }

  static Tensor plain(const Tensor& keys) {
    Tensor out = new_tensor(keys, keys.sizes(), ScalarType::Long);
    general(keys, {}, out, kNoToken, {});
    return out;
  }

  static void general(const Tensor& keys, const OptionalTensor& token_map, const Tensor& out,
                      int64_t no_token, const OptionalTensor& error) {
    const Call call{"keys", keys, error};
    const Vocabulary vocabulary = with_token_map(call, {}, token_map);
    const Operand tokens = call.writes("out", out);
    call.reads("keys", keys).visit_span<int64_t>([&](Span<int64_t> span) {
      tokens.require_elements(span.size);
      call.launch<Backend>([&](auto& queue) {
        return tokens_from_keys(queue, span, as_tokens(tokens, no_token), vocabulary);
      });
    });
  }
};

}  // namespace decodekit::pytorch
