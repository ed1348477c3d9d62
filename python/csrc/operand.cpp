#include "operand.hpp"

#include <algorithm>
#include <functional>

namespace decodekit::pytorch {
namespace {

int64_t product(Sizes sizes) {
  return std::ranges::fold_left(sizes, int64_t{1}, std::multiplies{});
}

}  // namespace

std::string to_string(Sizes sizes) {
  std::string text;
  for (const int64_t size : sizes) text += (text.empty() ? "" : ", ") + std::to_string(size);
  return "[" + text + "]";
}

std::ostream& operator<<(std::ostream& stream, const Name& name) {
  stream << name.argument << name.part;
  return name.element ? stream << '[' << *name.element << ']' : stream;
}

Operand::Operand(Name name, const Tensor& tensor, bool written)
    : name_(name),
      tensor_(&tensor),
      written_(written),
      // Asking for a mutable pointer would make a lazily cloned input copy itself.
      data_(written ? tensor.mutable_data_ptr() : const_cast<void*>(tensor.const_data_ptr())),
      dtype_(tensor.scalar_type()),
      sizes_(tensor.sizes()),
      strides_(tensor.strides()) {}

int64_t Operand::rows() const { return product(row_sizes(name_, sizes_)); }

int64_t Operand::cols() const { return sizes_[row_sizes(name_, sizes_).size()]; }

std::optional<int64_t> Operand::row_stride() const {
  const int64_t width = cols();
  if (elements() == 0) return width;
  if (width > 1 && strides_.back() != 1) refuse_layout("do not keep a row's elements together");

  int64_t stride = width;
  int64_t rows_so_far = 1;
  bool is_even = true;
  for (std::size_t axis = sizes_.size() - 1; axis-- > 0;) {
    if (sizes_[axis] == 1) continue;
    if (strides_[axis] < width && written_) refuse_layout("make rows overlap that are written");
    if (rows_so_far == 1) stride = strides_[axis];
    is_even = is_even && strides_[axis] == stride * rows_so_far;
    rows_so_far *= sizes_[axis];
  }
  return is_even && stride >= width ? std::optional{stride} : std::nullopt;
}

void Operand::append_row_pointers(std::vector<void*>& pointers) const {
  const auto element_bytes = static_cast<int64_t>(tensor_->element_size());
  for (int64_t row = 0, count = rows(); row < count; ++row) {
    int64_t offset = 0;
    int64_t rest = row;
    for (std::size_t axis = sizes_.size() - 1; axis-- > 0; rest /= sizes_[axis]) {
      offset += rest % sizes_[axis] * strides_[axis];
    }
    pointers.push_back(data<char>() + offset * element_bytes);
  }
}

void Operand::require_dtype(std::initializer_list<ScalarType> allowed) const {
  if (std::ranges::contains(allowed, dtype_)) return;
  std::string names;
  for (const ScalarType dtype : allowed) {
    names.append(names.empty() ? "" : " or ").append(torch::headeronly::toString(dtype));
  }
  refuse(name_, ": the dtype is ", dtype_, ", but must be ", names);
}

void Operand::require_dimensions(std::size_t count) const {
  if (sizes_.size() == count) return;
  refuse(name_, ": the shape is ", to_string(sizes_), ", but must be ", count, "-D");
}

void Operand::require_elements(int64_t count) const {
  if (elements() == count) return;
  refuse(name_, ": the shape is ", to_string(sizes_), ", but its size must be ", count);
}

void Operand::refuse_layout(const char* reason) const {
  refuse(name_, ": the strides ", to_string(strides_), " of shape ", to_string(sizes_), " ",
         reason);
}

int64_t Operand::elements() const { return product(sizes_); }

int64_t Operand::contiguous_elements() const {
  if (!tensor_->is_contiguous()) refuse_layout("are not contiguous");
  return elements();
}

Sizes row_sizes(Name name, Sizes sizes) {
  if (sizes.empty()) refuse(name, ": a 0-D tensor has no rows");
  return {sizes.data(), sizes.size() - 1};
}

Tensor new_tensor(const Tensor& neighbour, Sizes sizes, ScalarType dtype) {
  using torch::stable::detail::from;
  std::vector<int64_t> strides(sizes.size(), 1);
  for (std::size_t axis = sizes.size(); axis-- > 1;) {
    strides[axis - 1] = strides[axis] * std::max<int64_t>(sizes[axis], 1);
  }
  // torch::stable::empty looks its operator up by name on every call, and this does not.
  int32_t device_type = 0;
  AtenTensorHandle handle = nullptr;
  TORCH_ERROR_CODE_CHECK(aoti_torch_get_device_type(neighbour.get(), &device_type));
  TORCH_ERROR_CODE_CHECK(aoti_torch_empty_strided(
      static_cast<int64_t>(sizes.size()), sizes.data(), strides.data(),
      static_cast<int32_t>(from(dtype)), device_type, neighbour.get_device_index(), &handle));
  return Tensor{handle};
}

}  // namespace decodekit::pytorch
