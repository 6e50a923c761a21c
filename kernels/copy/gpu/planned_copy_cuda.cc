#include <stoker/kernels/copy/gpu/planned_copy.h>

#include <stoker/kernels/copy/gpu/units.h>

#include <cstdlib>

namespace stoker::kernels {
namespace {

// The ends of a row move an element at a time, so a shorter one is mostly ends.
constexpr int64_t kShortestRowBytes = 128;
// A block that gathers from fewer places in turn still uses all that it reads of each.
constexpr int64_t kShortestTransposedRow = 16;

bool has_dense_output(const CopyPlan& plan, int64_t item_bytes) {
  for (int axis = plan.rank - 1; axis >= 0; --axis) {
    if (plan.axes[axis].out_stride != item_bytes) {
      return false;
    }
    item_bytes *= plan.axes[axis].extent;
  }
  return true;
}

bool has_short_offsets(const CopyPlan& plan, int64_t item_bytes) {
  int64_t reach = item_bytes;
  for (int axis = 0; axis < plan.rank; ++axis) {
    reach += (plan.axes[axis].extent - 1) * std::abs(plan.axes[axis].in_stride);
  }
  return reach <= INT32_MAX;
}

/// The largest power of two that divides the items' size and all their addresses.
int64_t common_alignment(const CopyPlan& plan, int64_t item_bytes) {
  auto bits = reinterpret_cast<intptr_t>(plan.in) | reinterpret_cast<intptr_t>(plan.out);
  bits |= item_bytes;
  for (int axis = 0; axis < plan.rank; ++axis) {
    bits |= plan.axes[axis].in_stride | plan.axes[axis].out_stride;
  }
  return bits & -bits;
}

CopyRoute route_conversion(CopyPlan& plan, DType in, DType out) {
  const int64_t length = plan.take_dense_run(size_of(in), size_of(out));
  const bool has_rows = plan.rank == 0 || length * size_of(out) >= kShortestRowBytes;
  if (has_rows || length > 1) {
    plan.push({length, size_of(in), size_of(out)});
  }
  return {has_rows && converts_in_rows(in, out) ? convert_rows : copy_elements, in, out};
}

CopyRoute route_bytes(CopyPlan& plan, int64_t element_bytes) {
  const int64_t item_bytes = element_bytes * plan.take_dense_run(element_bytes, element_bytes);
  const int64_t alignment = common_alignment(plan, item_bytes);
  if (plan.rank == 0 || item_bytes >= kShortestRowBytes) {
    plan.push({item_bytes, 1, 1});
    return {copy_rows};
  }

  const int64_t unit_bytes = std::min<int64_t>(alignment, 8);
  const DType unit = unsigned_dtype(unit_bytes);
  const CopyAxis item{item_bytes / unit_bytes, unit_bytes, unit_bytes};
  const bool is_short = has_short_offsets(plan, item_bytes);
  const CopyAxis row = plan.axes[plan.rank - 1];
  if (row.out_stride == item_bytes) {
    if (row.in_stride == 0 && item.extent == 1 && row.extent * item_bytes >= kShortestRowBytes) {
      return {repeat_in_rows, unit, unit};
    }
    const int denser = plan.denser_input_axis(std::abs(row.in_stride));
    if (denser >= 0 && is_short && item_bytes <= kLargestTransposedItemBytes &&
        row.extent * item.extent >= kShortestTransposedRow) {
      plan.take(plan.rank - 1);
      plan.push(plan.take(denser));
      plan.push(row);
      plan.push(item);
      return {copy_transposed, unit, unit};
    }
  }

  const bool is_dense = has_dense_output(plan, item_bytes);
  if (item.extent > 1) {
    plan.push(item);
  }
  if (!is_dense || !is_short || unit_bytes > 4) {
    return {copy_elements, unit, unit};
  }
  const int64_t last = plan.axes[plan.rank - 1].extent;
  return {copy_pixels, unit, unit, last <= kMostPixelChannels ? static_cast<int>(last) : 1};
}

}  // namespace

PlannedCopy::PlannedCopy(const CopyTask& task)
    : plan(task.in.data, task.in.strides, task.out.data, task.out.strides, task.in.shape),
      route(task.in.dtype == task.out.dtype
                ? route_bytes(plan, size_of(task.in.dtype))
                : route_conversion(plan, task.in.dtype, task.out.dtype)) {}

CopyList::CopyList(GpuContext& gpu, int64_t capacity)
    : gpu_(gpu),
      scope_(gpu.host_scratchpad()),
      room_(gpu.host_scratchpad().allocate<PlannedCopy>(capacity)) {}

void CopyList::add(const CopyTask& task) {
  if (std::ranges::count(task.in.shape, 0) == 0) {
    std::construct_at(&room_[size_++], task);
  }
}

void CopyList::launch() {
  for (std::span copies = room_.first(std::exchange(size_, 0)); !copies.empty();) {
    const CopyRoute route = copies.front().route;
    const auto others = std::ranges::partition(
        copies, [&](const PlannedCopy& copy) { return copy.route == route; });
    route.launch(gpu_, {copies.begin(), others.begin()});
    copies = others;
  }
}

void run(GpuContext& gpu, std::span<const CopyTask> tasks) {
  CopyList copies(gpu, std::ssize(tasks));
  for (const CopyTask& task : tasks) {
    copies.add(task);
  }
  copies.launch();
}

}  // namespace stoker::kernels
