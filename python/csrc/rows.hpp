// A logits or mask argument: tensors whose rows follow one another, and the map that picks rows.
#pragma once

#include "boxing.hpp"
#include "call.hpp"

namespace decodekit::pytorch {

/// The arguments as the dispatcher hands them over. No tensors stand for no mask.
struct RowsInput {
  static std::string schema(const std::string& name, const char* alias = "");

  explicit RowsInput(Stack& stack);
  explicit RowsInput(const OptionalTensor& tensor, OptionalTensor index_tensor = {});

  [[nodiscard]] const Tensor& first(const char* name) const;

  std::vector<Tensor> tensors;
  OptionalTensor index;
  std::optional<std::vector<int64_t>> index_list;
  std::optional<int64_t> step;
  OptionalTensor device_step;
  OptionalTensor flags;
  OptionalTensor count;
};

/// Evenly spaced rows become a Matrix, and any others a table of pointers, so none is ever copied.
class CheckedRows {
 public:
  CheckedRows(Call& call, const char* name, const RowsInput& input, bool written = false);

  /// The first tensor, whose dtype and width all the others have.
  [[nodiscard]] const Operand& first() const { return first_; }

  /// How many rows the map picks. A step alone leaves that to the other arguments.
  [[nodiscard]] std::optional<int64_t> positions() const { return positions_; }

  /// Refuses an output that does not have one element per position.
  void require_one_each(const Operand& output) const {
    if (positions_) output.require_elements(*positions_);
  }

  /// The view borrows this object's table.
  template <class T>
  [[nodiscard]] Rows<T> as() const {
    if (table_.empty()) return first_.matrix<T>().at(map_);
    if (table_stride_)
      return Matrix{first_.data<T>(), table_.size(), first_.cols(), *table_stride_}.at(map_);
    const void* pointers = static_cast<const void*>(table_.data());
    return Rows<T>{HostList{static_cast<T* const*>(pointers), table_.size()}, first_.cols()}.at(
        map_);
  }

 private:
  void list_separate_rows(const Call& call, const std::vector<Tensor>& tensors, bool written);
  void read_index(Call& call, const RowsInput& input);
  void read_list(Call& call, HostList<int64_t> list);
  void read_step(const Call& call, const RowsInput& input);
  void read_activity(const Call& call, const RowsInput& input);

  const char* name_;
  Operand first_;
  std::vector<void*> table_;
  /// Set if a list's rows turn out to be evenly spaced, which spares the table's launch.
  std::optional<int64_t> table_stride_;
  RowMap map_;
  std::optional<int64_t> positions_;
};

}  // namespace decodekit::pytorch
