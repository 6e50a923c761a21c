#pragma once

#include <stoker/pipeline/schema.h>

namespace stoker::operators {

/// The axes that `numbers` stand for, in that order, negative ones counting from the last. Throws
/// if one is out of range or repeated.
Shape axes_by_number(std::span<const int64_t> numbers, int rank);

/// The axes that `layout` calls by `names`, in that order. Throws if one is unknown or repeated.
Shape axes_by_name(const Layout& names, const Layout& layout);

/// The axes from 0 to `rank` - 1.
Shape all_axes(int rank);

/// A base for operators that work on some axes, chosen by number or by name.
struct AxisArguments {
  std::optional<std::vector<int64_t>> axes;
  std::optional<Layout> axis_names;

  /// `text` describes `axes`: what they are for, and what is meant without them.
  template <class Op>
  static void describe_axes(Schema<Op>& schema, std::string_view text) {
    schema.arg("axes", &AxisArguments::axes, concat(text, " Negative axes count from the last."))
        .arg("axis_names", &AxisArguments::axis_names, "`axes` as letters of the layout.");
  }

  /// Whether either argument was given, even as an empty list.
  bool axes_given() const { return axes || axis_names; }

  /// Refuses both arguments together.
  void validate_axes() const;

  /// The chosen axes in the order given, each from 0 to `rank` - 1. Without either argument, all.
  Shape find_axes(int rank, const Layout& layout) const;

  /// For `reorder_axes`. Names need no change, since the layout is reordered with the axes. Throws
  /// as `find_axes` does.
  void renumber_axes(const Shape& order);
};

}  // namespace stoker::operators
