#pragma once

#include <stoker/kernels/filter/planes.h>
#include <stoker/pipeline/frame.h>

namespace stoker::operators {

/// The one to three adjacent axes that a filter runs along: all but F and C.
class FilteredAxes {
 public:
  /// Throws unless F and C come first, or C last.
  explicit FilteredAxes(const TensorSpec& in);

  int count() const { return count_; }
  /// Their place in a sample's shape.
  int position(int axis) const { return first_ + axis; }
  /// Their place among a kernel's depth, height and width.
  int kernel_axis(int axis) const { return 3 - count_ + axis; }

  /// An argument's value for `axis`. Throws unless it has one for each axis or one for all.
  template <class T>
  T value_for(int axis, std::span<const T> values, std::string_view name) const {
    check_value_count(std::ssize(values), name);
    return values[values.size() == 1 ? 0 : axis];
  }

  using Visit =
      FunctionRef<void(const Frame&, const kernels::ConstPlanes& in, const kernels::Planes& out)>;

  /// Makes the output, and visits the parts of it and of the first input that share a frame.
  void for_each_part(Sample& sample, const Shape& out_shape, Visit visit) const;

 private:
  void check_value_count(int64_t given, std::string_view name) const;

  Layout layout_;
  int first_ = 0;
  int count_;
};

/// What a filter makes of `in`, given its argument `dtype`. Throws as `FilteredAxes` does.
TensorSpec filtered_spec(const TensorSpec& in, std::optional<DType> dtype);

}  // namespace stoker::operators
