#pragma once

#include <stoker/pipeline/per_sample.h>

namespace stoker::operators {

/// The elements that a subscript takes along one axis of its input.
struct AxisSelection {
  int64_t first = 0;
  int64_t step = 1;
  int64_t count = 1;
  /// The output's axis, or -1 where an index has removed it.
  int out_axis = -1;
};

/// A subscript applied to one shape. New axes of the output have no entry in `axes`.
struct Selection {
  Shape shape;
  std::array<AxisSelection, Shape::kCapacity> axes;
};

/// A subscript with NumPy's meaning, whose numbers are constants or further inputs.
class SubscriptKey {
 public:
  SubscriptKey() = default;

  /// Each entry is an index, "start:stop:step" with any of the three left out, "...", or "+" for a
  /// new axis, which its letter may follow. A number is decimal, or "$2" for input 2.
  explicit SubscriptKey(std::span<const std::string> entries);

  /// Checks the inputs, of which the first is subscripted, and returns the output's spec.
  TensorSpec infer(const InputSpecs& inputs) const;

  Selection select(Sample& sample) const;

 private:
  enum class Kind { Index, Range, Ellipsis, NewAxis };

  struct Operand {
    std::optional<int64_t> value;
    /// Zero unless the value comes from that input.
    int input = 0;
  };

  struct Entry {
    Kind kind = Kind::Range;
    /// The index, or the start, stop and step.
    std::array<Operand, 3> operands;
    /// A new axis' letter, or zero.
    char name = 0;
  };

  static Operand parse_operand(std::string_view text);
  static Entry parse_entry(std::string_view text);

  /// Calls `visit(entry, axis)` with an index or range for each of `rank` axes, and for new axes.
  void for_each_entry(int rank, FunctionRef<void(const Entry&, int)> visit) const;
  /// Without a sample, a count that depends on another input is unknown.
  Selection select(const Shape& extents, Sample* sample) const;
  Layout output_layout(const TensorSpec& in) const;

  /// Exactly one is an ellipsis.
  std::vector<Entry> entries_;
  int indexed_axes_ = 0;
};

}  // namespace stoker::operators
