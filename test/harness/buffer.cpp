#include "harness/buffer.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <sstream>

namespace decodekit::test {

Allocation::Allocation(Backend& backend, std::size_t bytes)
    : backend_(backend), bytes_(std::max<std::size_t>(bytes, 1)), data_(backend.allocate(bytes_)) {
  if (data_ == nullptr) SKIP("the backend has no room for " << bytes << " bytes");
}

Buffer::Buffer(Backend& backend, std::string name, int64_t rows, int64_t cols, int element_bytes,
               Placement placement)
    : backend_(backend),
      name_(std::move(name)),
      rows_(rows),
      cols_(cols),
      element_bytes_(static_cast<std::size_t>(element_bytes)),
      placement_(placement),
      guard_bytes_(backend.guard_bytes()),
      written_(end_of_view() + guard_bytes_, placement.filler),
      expected_(written_),
      memory_(backend, written_.size()) {
  backend.upload(memory_.data(), written_.data(), written_.size());
  backend.forbid(memory_.data(), byte_of(0, 0));
  for (int64_t row = 0; row + 1 < rows && placement.gap > 0; ++row) {
    backend.forbid(memory_.data() + byte_of(row, cols), byte_of(row + 1, 0) - byte_of(row, cols));
  }
  backend.forbid(memory_.data() + end_of_view(), guard_bytes_);
}

Buffer& Buffer::write(const Table& cells) {
  expect(cells);
  written_ = expected_;
  backend_.upload(memory_.data(), written_.data(), written_.size());
  return *this;
}

Buffer& Buffer::expect(const Table& cells) {
  if (cells.rows != rows_ || cells.cols != cols_) FAIL(name_ << " has another shape");
  for (int64_t row = 0; row < rows_; ++row) {
    uint8_t* byte = expected_.data() + byte_of(row, 0);
    for (int64_t col = 0; col < cols_; ++col) {
      const int64_t cell = cells(row, col);
      for (std::size_t i = 0; i < element_bytes_; ++i)
        *byte++ = static_cast<uint8_t>(cell >> 8 * i);
    }
  }
  return *this;
}

Table Buffer::read() const {
  const Image image = download();
  return tabulate(rows_, cols_, [&](int64_t row, int64_t col) { return cell_in(image, row, col); });
}

std::size_t Buffer::byte_of(int64_t row, int64_t col) const {
  return guard_bytes_ +
         static_cast<std::size_t>(placement_.offset + row * stride() + col) * element_bytes_;
}

std::size_t Buffer::end_of_view() const {
  return rows_ == 0 ? byte_of(0, 0) : byte_of(rows_ - 1, cols_);
}

int64_t Buffer::cell_in(const Image& image, int64_t row, int64_t col) const {
  int64_t cell = 0;
  std::memcpy(&cell, &image[byte_of(row, col)], element_bytes_);
  return cell;
}

Buffer::Image Buffer::download() const {
  Image image(written_.size());
  backend_.download(image.data(), memory_.data(), image.size());
  return image;
}

std::string Buffer::difference(const Image& wanted) const {
  const Image found = download();
  if (found == wanted) return {};
  const auto byte =
      static_cast<std::size_t>(std::ranges::mismatch(found, wanted).in1 - found.begin());
  std::ostringstream text;
  text << name_ << " (" << rows_ << " x " << cols_ << " of " << element_bytes_ << " bytes, stride "
       << stride() << ", offset " << placement_.offset << "): ";
  if (byte < byte_of(0, 0)) return text.str() + "written before the first row";
  if (byte >= end_of_view()) return text.str() + "written after the last row";

  const auto element = static_cast<int64_t>((byte - byte_of(0, 0)) / element_bytes_);
  const int64_t row = element / stride();
  const int64_t col = element % stride();
  text << "row " << row << ", column " << col << (col < cols_ ? "" : " (in the gap)") << " is 0x"
       << std::hex << cell_in(found, row, col) << ", not 0x" << cell_in(wanted, row, col);
  return text.str();
}

}  // namespace decodekit::test
