#include <stoker/kernels/dsp/signals.h>

namespace stoker::kernels::dsp {

void for_each_plane(const ConstTensorView& in, const TensorView& out, int axis,
                    FunctionRef<void(const Signals<const float>&, const Signals<float>&)> visit) {
  if (in.size() == 0) {
    std::ranges::fill(out.values<float>(), 0.0F);
    return;
  }
  const int64_t outer = in.shape.slice(0, axis).volume();
  const int64_t inner = in.shape.slice(axis + 1, in.shape.rank()).volume();
  const float* const from = in.values<float>().data();
  float* const to = out.values<float>().data();
  if (inner == 1) {
    visit({from, outer, in.shape[axis], 1}, {to, outer, out.shape[axis], 1});
    return;
  }
  for (int64_t plane = 0; plane < outer; ++plane) {
    visit({from + plane * in.shape[axis] * inner, inner, 1, inner},
          {to + plane * out.shape[axis] * inner, inner, 1, inner});
  }
}

void for_each_part(CpuContext& cpu, int64_t count, int64_t least,
                   FunctionRef<void(CpuContext&, int64_t first, int64_t number)> visit) {
  const int64_t parts = count / least;
  if (parts <= 1) {
    const Scratchpad::Scope scope(cpu.scratchpad());
    visit(cpu, 0, count);
    return;
  }
  cpu.parallel_for(parts, [&](CpuContext& context, int64_t part) {
    visit(context, part * least, part + 1 < parts ? least : count - part * least);
  });
}

}  // namespace stoker::kernels::dsp
