#include <stoker/kernels/dsp/preemphasis.h>

#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/dsp/loops.h>

namespace stoker::kernels::dsp {
namespace {

using dsp::subtract_previous;

void subtract_previous(const double* in, int64_t count, double coefficient, double* out) {
  for (int64_t index = 0; index < count; ++index) {
    out[index] = in[index] - coefficient * in[index - 1];
  }
}

template <class T>
void emphasize(const PreemphasisTask& task) {
  constexpr int64_t kTile = 1024;
  const auto& [in, coefficient, border, out] = task;
  const T before = border < 0 ? 0 : in.get<T>(border);
  out.set(0, in.get<T>(0) - coefficient * before);
  const int64_t size = in.size();
  if (in.dtype == dtype_of<T> && out.dtype == dtype_of<T>) {
    subtract_previous(in.values<T>().data() + 1, size - 1, coefficient, out.values<T>().data() + 1);
    return;
  }
  T from[kTile + 1];
  T to[kTile];
  for (int64_t first = 1; first < size; first += kTile) {
    const int64_t count = std::min(kTile, size - first);
    convert(in.data + (first - 1) * size_of(in.dtype), in.dtype, from, dtype_of<T>, count + 1);
    if (out.dtype == dtype_of<T>) {
      subtract_previous(from + 1, count, coefficient, out.values<T>().data() + first);
    } else {
      subtract_previous(from + 1, count, coefficient, to);
      convert(to, dtype_of<T>, out.data + first * size_of(out.dtype), out.dtype, count);
    }
  }
}

}  // namespace

void run(CpuContext& /*cpu*/, const PreemphasisTask& task) {
  if (task.in.size() > 0) {
    task.in.dtype == DType::Float64 ? emphasize<double>(task) : emphasize<float>(task);
  }
}

}  // namespace stoker::kernels::dsp
