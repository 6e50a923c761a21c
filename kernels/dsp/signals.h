#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>

namespace stoker::kernels::dsp {

/// Signals of one length, at even distances in memory. Steps are in elements.
template <class Float>
struct Signals {
  Float* data;
  int64_t count;
  int64_t signal_step;
  int64_t element_step;

  Signals part(int64_t first, int64_t number) const {
    return {data + first * signal_step, number, signal_step, element_step};
  }
};

/// Calls `visit` until it has seen each signal along `axis` of `in`, with its place in `out`. Both
/// are float32, and differ in shape only on that axis.
void for_each_plane(const ConstTensorView& in, const TensorView& out, int axis,
                    FunctionRef<void(const Signals<const float>&, const Signals<float>&)> visit);

/// Divides [0, count) among the free threads, in parts of at least `least` unless there is just
/// one.
void for_each_part(CpuContext& cpu, int64_t count, int64_t least,
                   FunctionRef<void(CpuContext&, int64_t first, int64_t number)> visit);

}  // namespace stoker::kernels::dsp
