#include "cpu/masks.hpp"

namespace bench {

Masks::Masks(const LogitsCase& input)
    : input_(input),
      row_words_((input.tokens + 31) / 32),
      words_(make_masks(input.mask, input.rows, row_words_)) {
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

std::size_t Masks::line_bytes(std::size_t position, const void* row, bool allowed) const {
  const std::size_t element = bytes_of(input_.dtype);
  const std::size_t per_line = kCacheLine / element;
  const std::size_t before = reinterpret_cast<uintptr_t>(row) % kCacheLine / element;
  std::size_t bytes = 0;
  for (std::size_t col = 0, end = per_line - before; col < input_.cols; end += per_line) {
    const std::size_t last = std::min(end, input_.cols) - 1;
    while (col < last && allows(position, col) != allowed) ++col;
    bytes += allows(position, col) == allowed ? kCacheLine : 0;
    col = end;
  }
  return bytes;
}

std::size_t Masks::mask_bytes(std::size_t rows) const {
  return rows * (token_of(input_.cols - 1) / 32 - token_of(0) / 32 + 1) * sizeof(uint32_t);
}

std::size_t Masks::bytes(std::size_t rows) const {
  return mask_bytes(rows) + offsets_.size() * sizeof(int32_t);
}

void Masks::read(std::size_t rows) const {
  move_bytes(words_.data(), mask_bytes(rows));
  move_bytes(offsets_.data(), offsets_.size() * sizeof(int32_t));
}

}  // namespace bench
