#include "masked_rows.hpp"

namespace decodekit::pytorch {
namespace {

bool has_index(const RowsInput& rows) { return rows.index || rows.index_list; }

/// [batch, draft] and [draft, batch] have as many rows, but would pair the wrong ones.
void require_same_batch(const Operand& logits, const Operand& mask) {
  const Sizes logits_rows = row_sizes(logits.name(), logits.sizes());
  const Sizes mask_rows = row_sizes(mask.name(), mask.sizes());
  if (logits_rows.size() < 2 || mask_rows.size() < 2 || logits_rows.vec() == mask_rows.vec())
    return;
  refuse("mask: the shape is ", to_string(mask.sizes()), ", but that of the logits is ",
         to_string(logits.sizes()));
}

}  // namespace

std::string MaskedRowsInput::schema(const char* logits_alias) {
  return RowsInput::schema("logits", logits_alias) + ", " + RowsInput::schema("mask") +
         ", bool? keep_uncovered, SymInt? vocabulary_size, SymInt first_column"
         ", SymInt? valid_columns, Tensor? token_map";
}

MaskedRowsInput::MaskedRowsInput(Stack& stack)
    : logits(stack),
      mask(stack),
      keep_uncovered(stack.take<decltype(keep_uncovered)>()),
      vocabulary_size(stack.take<decltype(vocabulary_size)>()),
      first_column(stack.take<int64_t>()),
      valid_columns(stack.take<decltype(valid_columns)>()),
      token_map(stack.take<OptionalTensor>()) {}

MaskedRows::MaskedRows(Call& call, const MaskedRowsInput& input, bool writes_logits)
    : logits_(call, "logits", input.logits, writes_logits) {
  if (!input.mask.tensors.empty()) {
    const Operand& words = mask_.emplace(call, "mask", input.mask).first();
    words.require_dtype({ScalarType::Int, ScalarType::UInt32});
    if (!has_index(input.logits) && !has_index(input.mask)) {
      require_same_batch(logits_.first(), words);
    }
  }
  if (input.keep_uncovered) {
    vocabulary_.uncovered = *input.keep_uncovered ? Uncovered::kKeep : Uncovered::kBan;
  }
  vocabulary_.size = input.vocabulary_size;
  vocabulary_.first_column = input.first_column;
  vocabulary_.valid_columns = input.valid_columns;
  vocabulary_ = with_token_map(call, vocabulary_, input.token_map);
  // A large call translates its masks there.
  if (input.token_map) call.needs_scratch();
}

Vocabulary with_token_map(const Call& call, const Vocabulary& vocabulary,
                          const OptionalTensor& token_map) {
  if (!token_map) return vocabulary;
  return call.reads("token_map", *token_map).visit_span<int32_t, int64_t>([&](auto offsets) {
    return vocabulary.with_token_map(offsets);
  });
}

}  // namespace decodekit::pytorch
