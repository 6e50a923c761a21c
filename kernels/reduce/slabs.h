#pragma once

#include <stoker/kernels/context.h>
#include <stoker/kernels/reduce/reduce_plan.h>

namespace stoker::kernels {

/// How a slab's elements belong to groups.
enum class SlabKind {
  Runs,       ///< Each row is within one group, and the next row is in the next group.
  Columns,    ///< Each column is within one group, and the next column is in the next group.
  Repeating,  ///< All rows have the same pattern of groups.
  Advancing,  ///< Rows are short, and each has the pattern in groups of its own.
};

/// Rows of a tensor that follow each other, each `Slabs::row().stride` after the one before.
struct Slab {
  int64_t offset;
  int64_t first_group;
  int64_t rows;
  /// Less than the stride only for a long row that is shared among parts.
  int64_t width;
};

/// How the CPU walks a reduction: in slabs that suit vector loops whatever the axes, shared among
/// parts for the threads. Both depend on the shapes alone.
class Slabs {
 public:
  /// Small axes are joined into rows of fewer elements than this.
  static constexpr int64_t kShortRow = 256;

  /// A last axis that is kept is a long row from `least_columns` on.
  Slabs(const ReducePlan& plan, int64_t least_columns);

  SlabKind kind() const { return kind_; }
  /// The axis that leads from one row to the next.
  const ReduceAxis& row() const { return plan_.axes[row_axis_]; }
  /// The axes within a row.
  std::span<const ReduceAxis> inner() const {
    return std::span(plan_.axes).first(plan_.rank).subspan(row_axis_ + 1);
  }

  int64_t parts() const { return parts_; }
  /// Whether different parts have elements of the same group.
  bool parts_share_groups() const { return parts_ > 1 && plan_.axes[cut_axis_].is_reduced(); }

  void for_each(int64_t part, FunctionRef<void(const Slab&)> visit) const;

  /// For a few short rows, enough to fill whole vectors, how far each element's group is from the
  /// slab's first. It is allocated in `scratchpad`.
  std::span<const int32_t> pattern(Scratchpad& scratchpad) const;

 private:
  void choose_parts();

  ReducePlan plan_;
  SlabKind kind_;
  int row_axis_;
  int cut_axis_ = 0;
  int64_t parts_ = 1;
};

/// Calls `visit(first, length)` for pieces that cover [0, count), on several threads if it is long.
void for_each_piece(CpuContext& cpu, int64_t count, FunctionRef<void(int64_t, int64_t)> visit);

}  // namespace stoker::kernels
