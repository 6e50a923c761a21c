#include <stoker/kernels/reduce/fold.h>

#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/copy/strided_copy.h>
#include <stoker/kernels/reduce/slabs.h>

namespace stoker::kernels {
namespace {

constexpr int64_t kTileElements = 2048;
constexpr int64_t kTransposedBytes = 16384;
constexpr int64_t kLeastColumns = 32;

// The centers and totals from some group on.
struct Groups {
  const double* centers;
  std::byte* totals;
  int64_t total_size;

  Groups from(int64_t first) const {
    return {centers == nullptr ? nullptr : centers + first, totals + first * total_size,
            total_size};
  }
};

// Folds slabs on one thread. Its buffers come from a scratchpad on which the caller has a scope.
class SlabFolder {
 public:
  SlabFolder(Scratchpad& scratchpad, const FoldLoops& loops, const Slabs& slabs,
             const ConstTensorView& in)
      : loops_(loops), slabs_(slabs), in_(in), element_size_(size_of(in.dtype)) {
    if (in.dtype != loops.in_dtype) {
      converted_ = scratchpad.allocate_bytes(kTileElements * size_of(loops.in_dtype));
    }
    if (slabs.kind() == SlabKind::Repeating) {
      pattern_ = slabs.pattern(scratchpad);
      pattern_centers_ = scratchpad.allocate<double>(std::ssize(pattern_)).data();
      buffer_ = scratchpad.allocate_bytes(pattern_.size() * size_of(loops.total_dtype));
    } else if (slabs.kind() == SlabKind::Advancing) {
      buffer_ = scratchpad.allocate_bytes(kTransposedBytes);
    }
  }

  void fold(const Slab& slab, const Groups& all) const {
    const std::byte* in = in_.data + slab.offset * element_size_;
    const Groups groups = all.from(slab.first_group);
    if (slabs_.kind() == SlabKind::Repeating) {
      fold_repeating(in, slab.rows * slab.width, groups);
    } else if (slabs_.kind() == SlabKind::Advancing) {
      fold_advancing(in, slab, groups);
    } else {
      fold_rows(in, slab.rows, slabs_.row().stride, slab.width, groups);
    }
  }

 private:
  void fold_rows(const std::byte* in, int64_t rows, int64_t stride, int64_t width,
                 const Groups& groups) const {
    const bool is_runs = slabs_.kind() == SlabKind::Runs;
    const FoldLoops::Loop loop = is_runs ? loops_.runs : loops_.columns;
    if (converted_ == nullptr) {
      loop(in, rows, stride, width, groups.centers, groups.totals);
      return;
    }
    const int64_t band = stride == width ? std::max<int64_t>(kTileElements / width, 1) : 1;
    for (int64_t row = 0; row < rows; row += band) {
      const int64_t height = std::min(band, rows - row);
      for (int64_t column = 0; column < width; column += kTileElements) {
        const int64_t length = std::min(kTileElements, width - column);
        convert(in + (row * stride + column) * element_size_, in_.dtype, converted_,
                loops_.in_dtype, height * length);
        const Groups these = groups.from(is_runs ? row : column);
        loop(converted_, height, length, length, these.centers, these.totals);
      }
    }
  }

  // Takes several short rows as one long one, and sorts its totals into groups at the end.
  void fold_repeating(const std::byte* in, int64_t count, const Groups& groups) const {
    const int64_t width = std::ssize(pattern_);
    if (groups.centers != nullptr) {
      std::ranges::transform(pattern_, pattern_centers_,
                             [&](int32_t group) { return groups.centers[group]; });
    }
    const Groups columns{pattern_centers_, buffer_, groups.total_size};
    loops_.clear(buffer_, width);
    const int64_t rest = count % width;
    fold_rows(in, count / width, width, width, columns);
    if (rest > 0) {
      fold_rows(in + (count - rest) * element_size_, 1, rest, rest, columns);
    }
    loops_.merge(buffer_, pattern_.data(), width, groups.totals);
  }

  // Transposes a few rows at a time, so that each group is a column.
  void fold_advancing(const std::byte* in, const Slab& slab, const Groups& groups) const {
    const int64_t row_bytes = slab.width * element_size_;
    const int64_t row_groups = slabs_.row().group_stride;
    const int64_t band = std::min(kTransposedBytes / row_bytes, slab.rows);
    const int64_t stride = band * row_groups;
    Shape shape = {band};
    Strides from = {row_bytes};
    Strides to = {row_groups * element_size_};
    int64_t height = 1;
    for (const ReduceAxis& axis : slabs_.inner()) {
      shape.push_back(axis.extent);
      from.push_back(axis.stride * element_size_);
      to.push_back((axis.is_reduced() ? height * stride : axis.group_stride) * element_size_);
      height *= axis.is_reduced() ? axis.extent : 1;
    }
    for (int64_t row = 0; row < slab.rows; row += band) {
      shape[0] = std::min(band, slab.rows - row);
      strided_copy(in + row * row_bytes, from, buffer_, to, shape, element_size_);
      fold_rows(buffer_, height, stride, shape[0] * row_groups, groups.from(row * row_groups));
    }
  }

  const FoldLoops& loops_;
  const Slabs& slabs_;
  const ConstTensorView& in_;
  int64_t element_size_;
  std::byte* converted_ = nullptr;
  std::byte* buffer_ = nullptr;
  std::span<const int32_t> pattern_;
  double* pattern_centers_ = nullptr;
};

}  // namespace

void fold(CpuContext& cpu, const FoldLoops& loops, const ConstTensorView& in, const Shape& kept,
          const double* centers, std::byte* totals) {
  const int64_t count = kept.volume();
  const int64_t total_size = size_of(loops.total_dtype);
  for_each_piece(cpu, count, [&](int64_t first, int64_t length) {
    loops.clear(totals + first * total_size, length);
  });
  if (in.size() == 0) {
    return;
  }

  const Scratchpad::Scope scope(cpu.scratchpad());
  const Slabs slabs(ReducePlan(in.shape, kept), kLeastColumns);
  const int64_t copies = slabs.parts_share_groups() ? slabs.parts() : 0;
  // In whole cache lines, so that no two threads write to one.
  const auto line = static_cast<int64_t>(kAlignment);
  const int64_t copy_bytes = (count * total_size + line - 1) / line * line;
  std::byte* partials = copies > 0 ? cpu.scratchpad().allocate_bytes(copies * copy_bytes) : nullptr;

  const auto fold_part = [&](CpuContext& context, int64_t part) {
    const Groups groups{centers, copies > 0 ? partials + part * copy_bytes : totals, total_size};
    if (copies > 0) {
      loops.clear(groups.totals, count);
    }
    const SlabFolder folder(context.scratchpad(), loops, slabs, in);
    slabs.for_each(part, [&](const Slab& slab) { folder.fold(slab, groups); });
  };
  if (slabs.parts() == 1) {
    fold_part(cpu, 0);
  } else {
    cpu.parallel_for(slabs.parts(), fold_part);
  }
  for (int64_t part = 0; part < copies; ++part) {
    loops.merge(partials + part * copy_bytes, nullptr, count, totals);
  }
}

}  // namespace stoker::kernels
