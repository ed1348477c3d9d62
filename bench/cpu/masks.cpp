#include "cpu/masks.hpp"

namespace bench {

Masks::Masks(const LogitsCase& input, std::size_t cycle, std::size_t sets)
    : input_(input), row_words_((input.tokens + 31) / 32) {
  const std::vector<uint32_t> dealt = make_masks(input.mask, cycle * input.rows, row_words_);
  for (std::size_t set = 0; set < sets; set += cycle)
    words_.insert(words_.end(), dealt.begin(), dealt.end());

  if (input.column_form != ColumnForm::kTokenMap) return;
  std::mt19937 random;
  for (std::size_t token = 0; offsets_.size() < input.cols; ++token) {
    if (random() % (input.tokens - token) < input.cols - offsets_.size())
      offsets_.push_back(static_cast<int32_t>(token - offsets_.size()));
  }
}

dk::Vocabulary Masks::vocabulary() const {
  if (input_.column_form == ColumnForm::kShard) return dk::Vocabulary{}.shard(input_.first_token);
  if (offsets_.empty()) return {};
  return dk::Vocabulary{}.with_token_map(dk::Span{offsets_.data(), offsets_.size()});
}

void Masks::count(std::size_t set, std::size_t position, const void* logits) {
  mask_bytes_ += (token_of(input_.cols - 1) / 32 - token_of(0) / 32 + 1) * sizeof(uint32_t);
  const auto is_moved = [&](std::size_t col) {
    return allows(set, position, col) != (input_.operation == Operation::kFill);
  };
  const std::size_t element = bytes_of(input_.dtype);
  const std::size_t per_line = kCacheLine / element;
  const std::size_t before = reinterpret_cast<uintptr_t>(logits) % kCacheLine / element;
  for (std::size_t col = 0, end = per_line - before; col < input_.cols; end += per_line) {
    const std::size_t last = std::min(end, input_.cols) - 1;
    while (col < last && !is_moved(col)) ++col;
    line_bytes_ += is_moved(col) ? kCacheLine : 0;
    col = end;
  }
}

}  // namespace bench
