#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>

namespace stoker::kernels {

/// Sets each element of `out` to the entry of `table` that the same element of `keys` numbers.
/// Every key outside the table gets its last entry. `keys` holds integers or bools. `table` is on
/// the host, is not empty, and has the dtype of `out`.
struct LookupTask {
  ConstTensorView keys;
  ConstTensorView table;
  TensorView out;
};

void run(CpuContext& cpu, const LookupTask& task);
/// The tasks share their table and their dtypes.
void run(GpuContext& gpu, std::span<const LookupTask> tasks);

/// `out` has the axes of `labels` and one more, `axis`. Sets the element at each label's index
/// along it to `value`, and leaves the rest. A label that is not such an index is an error.
struct MarkLabelsTask {
  ConstTensorView labels;
  /// One element of the dtype of `out`, on the host.
  const std::byte* value;
  int axis;
  TensorView out;

  int64_t classes() const { return out.shape[axis]; }
  /// How many labels in a row have adjacent places in the output.
  int64_t inner() const { return out.shape.slice(axis + 1, out.shape.rank()).volume(); }
};

void run(CpuContext& cpu, const MarkLabelsTask& task);
/// The tasks share their value, their dtypes and their number of classes.
void run(GpuContext& gpu, std::span<const MarkLabelsTask> tasks);

/// Throws the `ArgumentError` for a bad label.
[[noreturn]] void refuse_label(double label, int64_t classes);

}  // namespace stoker::kernels
