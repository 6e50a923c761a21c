#pragma once

#include <stoker/core/tensor_view.h>
#include <stoker/kernels/context.h>
#include <stoker/kernels/dsp/basis.h>

namespace stoker::kernels::dsp {

/// Projects each signal along `axis` on as many vectors of `basis` as `out` has room for. Both
/// tensors are float32, and differ in shape only on that axis.
struct ProjectTask {
  ConstTensorView in;
  int axis;
  Basis basis;
  TensorView out;

  BandedMatrix::Key matrix() const { return {basis, out.shape[axis], in.shape[axis]}; }
};

void run(CpuContext& cpu, const ProjectTask& task);
void run(GpuContext& gpu, std::span<const ProjectTask> tasks);

}  // namespace stoker::kernels::dsp
