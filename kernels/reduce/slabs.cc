#include <stoker/kernels/reduce/slabs.h>

#include <numeric>

namespace stoker::kernels {
namespace {

constexpr int64_t kLeastRun = 32;
constexpr int64_t kVectorElements = 16;
constexpr int64_t kAdvancingPattern = 1024;
constexpr int64_t kLongestPattern = 4096;
constexpr int64_t kLeastRepeats = 4;

constexpr int64_t kPartElements = int64_t{1} << 18;
constexpr int64_t kMostParts = 256;
constexpr int64_t kLeastRowPiece = 1024;
// A part that shares groups needs a copy of their totals, which must be small beside its input.
constexpr int64_t kLeastGroupPiece = 64;

}  // namespace

Slabs::Slabs(const ReducePlan& plan, int64_t least_columns)
    : plan_(plan), row_axis_(plan.rank - 2) {
  const ReduceAxis& last = plan.axes[plan.rank - 1];
  if (last.extent >= (last.is_reduced() ? kLeastRun : least_columns)) {
    kind_ = last.is_reduced() ? SlabKind::Runs : SlabKind::Columns;
  } else {
    while (row_axis_ > 0 && row().extent * row().stride < kShortRow) {
      --row_axis_;
    }
    // A longer pattern that repeats a few times is cheaper than one that advances.
    if (!row().is_reduced() && row_axis_ > 0 && plan.axes[row_axis_ - 1].extent >= kLeastRepeats &&
        row().extent * row().stride <= kLongestPattern) {
      --row_axis_;
    }
    kind_ = row().is_reduced() ? SlabKind::Repeating : SlabKind::Advancing;
  }
  if (plan.size >= 2 * kPartElements) {
    choose_parts();
  }
}

// Cuts the outermost axis that gives the most parts.
void Slabs::choose_parts() {
  const bool has_long_rows = kind_ == SlabKind::Runs || kind_ == SlabKind::Columns;
  const int64_t wanted = std::min(plan_.size / kPartElements, kMostParts);
  for (int index = 0; index <= row_axis_ + (has_long_rows ? 1 : 0); ++index) {
    const ReduceAxis& axis = plan_.axes[index];
    int64_t parts = std::min(wanted, axis.extent / (index > row_axis_ ? kLeastRowPiece : 1));
    if (axis.is_reduced()) {
      parts = std::min(parts, plan_.size / plan_.groups / kLeastGroupPiece);
    }
    if (parts > parts_) {
      parts_ = parts;
      cut_axis_ = index;
    }
  }
}

void Slabs::for_each(int64_t part, FunctionRef<void(const Slab&)> visit) const {
  auto axes = plan_.axes;
  ReduceAxis& cut = axes[cut_axis_];
  const int64_t share = cut.extent / parts_;
  const int64_t rest = cut.extent % parts_;
  const int64_t first = part * share + std::min(part, rest);
  cut.extent = share + (part < rest ? 1 : 0);

  Slab slab{first * cut.stride, first * cut.group_stride, axes[row_axis_].extent,
            cut_axis_ > row_axis_ ? cut.extent : row().stride};
  std::array<int64_t, Shape::kCapacity> index{};
  for (;;) {
    visit(slab);
    int axis = row_axis_ - 1;
    for (; axis >= 0 && ++index[axis] == axes[axis].extent; --axis) {
      slab.offset -= (index[axis] - 1) * axes[axis].stride;
      slab.first_group -= (index[axis] - 1) * axes[axis].group_stride;
      index[axis] = 0;
    }
    if (axis < 0) {
      return;
    }
    slab.offset += axes[axis].stride;
    slab.first_group += axes[axis].group_stride;
  }
}

std::span<const int32_t> Slabs::pattern(Scratchpad& scratchpad) const {
  const int64_t width = row().stride;
  int64_t rows = kAdvancingPattern / width;
  if (kind_ == SlabKind::Repeating) {
    rows = kVectorElements / std::gcd(width, kVectorElements);
    rows *= rows * width == kVectorElements ? 2 : 1;
    // A longer pattern costs more to set up than whole vectors save.
    if (width >= kShortRow || (width > kVectorElements && rows * 8 > row().extent)) {
      rows = 1;
    }
  }
  rows = std::min(rows, row().extent);

  const auto groups = scratchpad.allocate<int32_t>(rows * width);
  groups[0] = 0;
  for (int index = plan_.rank - 1; index >= row_axis_; --index) {
    const ReduceAxis& axis = plan_.axes[index];
    const int64_t end = axis.stride * (index == row_axis_ ? rows : axis.extent);
    for (int64_t i = axis.stride; i < end; ++i) {
      groups[i] = static_cast<int32_t>(groups[i - axis.stride] + axis.group_stride);
    }
  }
  return groups;
}

void for_each_piece(CpuContext& cpu, int64_t count, FunctionRef<void(int64_t, int64_t)> visit) {
  constexpr int64_t kPiece = int64_t{1} << 16;
  if (count <= kPiece) {
    visit(0, count);
    return;
  }
  cpu.parallel_for((count + kPiece - 1) / kPiece, [&](CpuContext&, int64_t piece) {
    visit(piece * kPiece, std::min(kPiece, count - piece * kPiece));
  });
}

}  // namespace stoker::kernels
