#include <stoker/kernels/copy/copy_task.h>

#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/copy/copy_plan.h>
#include <stoker/kernels/copy/strided_copy.h>

#include <algorithm>
#include <cstdlib>

namespace stoker::kernels {
namespace {

// Less is copied in about the time that it takes to wake a thread.
constexpr int64_t kPartBytes = int64_t{1} << 20;
// A cut leaves runs of at least this length, so that few cache lines are shared.
constexpr int64_t kShortestRunBytes = 256;

bool has_short_runs(const StridedView& in, const MutableStridedView& out) {
  CopyPlan plan(in.data, in.strides, out.data, out.strides, in.shape);
  return plan.take_dense_run(size_of(in.dtype), size_of(out.dtype)) < 64 && plan.rank > 0;
}

void copy_part(CpuContext& cpu, const StridedView& in, const MutableStridedView& out) {
  if (in.dtype == out.dtype || !has_short_runs(in, out)) {
    convert(in, out);
    return;
  }
  // Conversion is vectorized only along dense runs, whereas copying is for most strides.
  const Scratchpad::Scope scope(cpu.scratchpad());
  const TensorView packed = cpu.scratchpad().tensor(in.dtype, in.shape);
  const TensorView converted = cpu.scratchpad().tensor(out.dtype, in.shape);
  copy(in, packed);
  convert(packed, converted);
  copy(converted, out);
}

}  // namespace

int64_t copy_part_count(int64_t bytes) { return std::max<int64_t>(bytes / kPartBytes, 1); }

void run(CpuContext& cpu, const CopyTask& task) {
  const StridedView& in = task.in;
  const MutableStridedView& out = task.out;
  const int64_t bytes = out.shape.volume() * size_of(out.dtype);
  const int64_t wanted = copy_part_count(bytes);
  if (wanted == 1) {
    if (bytes > 0) {
      copy_part(cpu, in, out);
    }
    return;
  }

  // Of the axes that give the most parts, the one that leaves the longest runs on both sides.
  int cut = 0;
  std::pair<int64_t, int64_t> best{1, 0};
  for (int axis = 0; axis < out.shape.rank(); ++axis) {
    const int64_t extent = out.shape[axis];
    const int64_t in_step = std::abs(in.strides[axis]);
    const int64_t out_step = std::abs(out.strides[axis]);
    const int64_t reach = extent * (in_step == 0 ? out_step : std::min(in_step, out_step));
    const std::pair candidate{std::min({wanted, extent, reach / kShortestRunBytes}), reach};
    if (candidate > best) {
      best = candidate;
      cut = axis;
    }
  }
  const int64_t extent = out.shape[cut];
  const int64_t length = (extent + best.first - 1) / best.first;
  cpu.parallel_for((extent + length - 1) / length, [&](CpuContext& worker, int64_t part) {
    Box box = Box::whole(out.shape);
    box.start[cut] = part * length;
    box.shape[cut] = std::min(length, extent - box.start[cut]);
    copy_part(worker, in.crop(box), out.crop(box));
  });
}

}  // namespace stoker::kernels
