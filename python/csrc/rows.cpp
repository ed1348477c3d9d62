#include "rows.hpp"

namespace decodekit::pytorch {
namespace {

Name element_name(const char* list, std::size_t element, std::size_t elements) {
  Name name{list};
  if (elements > 1) name.element = element;
  return name;
}

/// In elements, if each row starts that far behind the last and they do not overlap.
std::optional<int64_t> even_stride(const std::vector<void*>& rows, int64_t cols,
                                   int64_t element_bytes) {
  const auto gap_before = [&](std::size_t row) {
    return reinterpret_cast<intptr_t>(rows[row]) - reinterpret_cast<intptr_t>(rows[row - 1]);
  };
  const int64_t gap = gap_before(1);
  if (gap < cols * element_bytes || gap % element_bytes != 0) return std::nullopt;
  for (std::size_t row = 2; row < rows.size(); ++row) {
    if (gap_before(row) != gap) return std::nullopt;
  }
  return gap / element_bytes;
}

/// The Python functions pack a list this way, since the dispatcher is slow to pass one.
bool is_packed_list(const Tensor& index) {
  return index.scalar_type() == ScalarType::UInt64 && index.is_cpu();
}

}  // namespace

std::string RowsInput::schema(const std::string& name, const char* alias) {
  std::string text = std::string{"Tensor"} + alias + "[] " + name;
  for (const auto& [type, part] : {std::pair{"Tensor?", "index"},
                                   {"SymInt[]?", "index_list"},
                                   {"SymInt?", "step"},
                                   {"Tensor?", "device_step"},
                                   {"Tensor?", "flags"},
                                   {"Tensor?", "count"}}) {
    text.append(", ").append(type).append(" ").append(name).append("_").append(part);
  }
  return text;
}

RowsInput::RowsInput(Stack& stack)
    : tensors(stack.take<decltype(tensors)>()),
      index(stack.take<OptionalTensor>()),
      index_list(stack.take<decltype(index_list)>()),
      step(stack.take<decltype(step)>()),
      device_step(stack.take<OptionalTensor>()),
      flags(stack.take<OptionalTensor>()),
      count(stack.take<OptionalTensor>()) {}

RowsInput::RowsInput(const OptionalTensor& tensor, OptionalTensor index_tensor)
    : index(std::move(index_tensor)) {
  if (tensor) tensors.push_back(*tensor);
}

const Tensor& RowsInput::first(const char* name) const {
  if (tensors.empty()) refuse(name, ": there must be at least one tensor");
  return tensors.front();
}

CheckedRows::CheckedRows(Call& call, const char* name, const RowsInput& input, bool written)
    : name_(name),
      first_(
          call.operand(element_name(name, 0, input.tensors.size()), input.first(name), written)) {
  if (input.tensors.size() > 1) {
    list_separate_rows(call, input.tensors, written);
    const auto element_bytes = static_cast<int64_t>(input.tensors[0].element_size());
    table_stride_ = even_stride(table_, first_.cols(), element_bytes);
  } else if (!first_.row_stride()) {
    first_.append_row_pointers(table_);
  }
  if (!table_.empty() && !table_stride_) call.needs_scratch(table_.size() * sizeof(void*));
  if (!input.step && !input.device_step) {
    positions_ = table_.empty() ? first_.rows() : static_cast<int64_t>(table_.size());
  }
  // Each of these builds on the map so far. Flags or an index decide the number of positions.
  read_index(call, input);
  read_step(call, input);
  read_activity(call, input);
}

void CheckedRows::list_separate_rows(const Call& call, const std::vector<Tensor>& tensors,
                                     bool written) {
  table_.reserve(tensors.size());
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const Operand row = call.operand(element_name(name_, i, tensors.size()), tensors[i], written);
    row.require_dimensions(1);
    row.require_dtype({first_.dtype()});
    row.require_elements(first_.cols());
    table_.push_back(row.span<char>().data);
  }
}

void CheckedRows::read_index(Call& call, const RowsInput& input) {
  if (input.index && input.index_list) refuse(name_, " index: both a tensor and a list are given");
  if (input.index && is_packed_list(*input.index)) {
    const Span list = Operand{{name_, " index"}, *input.index, false}.span<int64_t>();
    read_list(call, {list.data, list.size});
  } else if (input.index) {
    call.reads({name_, " index"}, *input.index).visit_span<int32_t, int64_t>([&](auto index) {
      map_ = RowMap{index};
      positions_ = index.size;
    });
  } else if (input.index_list) {
    read_list(call, {input.index_list->data(), input.index_list->size()});
  }
}

void CheckedRows::read_list(Call& call, HostList<int64_t> list) {
  map_ = RowMap{list};
  positions_ = list.size;
  call.needs_scratch(static_cast<std::size_t>(list.size) * sizeof(int64_t));
}

void CheckedRows::read_step(const Call& call, const RowsInput& input) {
  if (input.step && input.device_step) refuse(name_, " step: both an int and a tensor are given");
  if (input.step) map_ = map_.plus(*input.step);
  if (input.device_step) {
    call.reads({name_, " step"}, *input.device_step).visit_scalar([&](const auto* step) {
      map_ = map_.plus(step);
    });
  }
}

void CheckedRows::read_activity(const Call& call, const RowsInput& input) {
  if (input.flags) {
    const Operand operand = call.reads({name_, " flags"}, *input.flags);
    operand.visit_span<bool, uint8_t, int8_t, int32_t>([&](auto flags) {
      map_ = map_.where(flags);
      if (!input.index && !input.index_list) positions_ = flags.size;
    });
  }
  if (input.count) {
    call.reads({name_, " count"}, *input.count).visit_scalar([&](const auto* count) {
      map_ = map_.up_to(count);
    });
  }
}

}  // namespace decodekit::pytorch
