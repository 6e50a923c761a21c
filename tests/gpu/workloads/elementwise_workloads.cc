#include <stoker/kernels/elementwise/evaluate.h>

#include "gpu/workloads/workload.h"

namespace stoker::testing {
namespace {

using kernels::Opcode;
using Value = kernels::Expression::Value;

/// An expression over a batch of images, with its operands.
class Formula {
 public:
  Formula(GpuTensors& tensors, int samples, bool is_ragged)
      : tensors_(tensors),
        shapes_(is_ragged ? ragged_shapes(samples, {150, 150, 3}, {300, 300, 3})
                          : std::vector(samples, Shape{224, 224, 3})),
        operands_(samples) {}

  Value image(DType stored, DType used = DType::Float32) {
    const std::vector<TensorView> batch = tensors_.noise_batch(stored, shapes_);
    bytes_ += total_bytes(batch);
    for (size_t sample = 0; sample < batch.size(); ++sample) {
      operands_[sample].push_back(batch[sample]);
    }
    return expression_.convert(expression_.operand(stored), used);
  }

  /// One tensor for all samples.
  Value constant(const Shape& shape, DType stored, DType used = DType::Float32) {
    const TensorView values = tensors_.noise_batch(stored, {&shape, 1}).front();
    for (std::vector<ConstTensorView>& operands : operands_) {
      operands.push_back(values);
    }
    return expression_.convert(expression_.operand(stored), used);
  }

  Value number() { return constant({}, DType::Float64); }

  template <class... Values>
  Value apply(Opcode opcode, Values... arguments) {
    return expression_.apply(opcode, std::array{arguments...});
  }

  GpuJob job() const {
    const auto kept = std::make_shared<Formula>(*this);
    const auto out = tensors_.allocate_batch(expression_.steps().back().dtype, shapes_);
    std::vector<kernels::EvaluateTask> tasks;
    tasks.reserve(out.size());
    for (size_t sample = 0; sample < out.size(); ++sample) {
      tasks.push_back({&kept->expression_, kept->operands_[sample], out[sample]});
    }
    return {bytes_ + total_bytes(out), [kept, tasks](GpuContext& gpu) { run(gpu, tasks); }};
  }

 private:
  GpuTensors& tensors_;
  std::vector<Shape> shapes_;
  std::vector<std::vector<ConstTensorView>> operands_;
  kernels::Expression expression_;
  int64_t bytes_ = 0;
};

GpuJob scale_and_shift(GpuTensors& tensors, int samples) {
  Formula f(tensors, samples, true);
  const Value scaled = f.apply(Opcode::Multiply, f.image(DType::UInt8), f.number());
  f.apply(Opcode::Add, scaled, f.number());
  return f.job();
}

GpuJob standardize(GpuTensors& tensors, int samples) {
  Formula f(tensors, samples, true);
  const Value centered =
      f.apply(Opcode::Subtract, f.image(DType::UInt8), f.constant({3}, DType::Float32));
  f.apply(Opcode::Divide, centered, f.constant({3}, DType::Float32));
  return f.job();
}

GpuJob clamp(GpuTensors& tensors, int samples) {
  Formula f(tensors, samples, true);
  const Value raised = f.apply(Opcode::Maximum, f.image(DType::Float32), f.number());
  f.apply(Opcode::Minimum, raised, f.number());
  return f.job();
}

GpuJob blend(GpuTensors& tensors, int samples) {
  Formula f(tensors, samples, false);
  const Value first = f.apply(Opcode::Multiply, f.image(DType::UInt8), f.number());
  const Value second = f.apply(Opcode::Multiply, f.image(DType::UInt8), f.number());
  f.apply(Opcode::Add, first, second);
  return f.job();
}

GpuJob threshold(GpuTensors& tensors, int samples) {
  Formula f(tensors, samples, true);
  f.apply(Opcode::Less, f.constant({}, DType::Int64, DType::Int32),
          f.image(DType::UInt8, DType::Int32));
  return f.job();
}

GpuJob gamma(GpuTensors& tensors, int samples) {
  Formula f(tensors, samples, false);
  const Value scaled = f.apply(Opcode::Divide, f.image(DType::Float32), f.number());
  f.apply(Opcode::Power, scaled, f.number());
  return f.job();
}

// A thread moves four elements at a time, which are 16 bytes only if they are float32.
const bool kElementwiseAdded = add_workloads({
    {"Arithmetic, x * a + b, ragged uint8 to float32", Workload::Access::Vectorized,
     scale_and_shift},
    {"Arithmetic, (x - mean) / std by channel, ragged uint8 to float32",
     Workload::Access::Vectorized, standardize},
    {"Arithmetic, clamp, ragged float32", Workload::Access::Vectorized, clamp},
    {"Arithmetic, x * a + y * b, uint8 to float32", Workload::Access::Vectorized, blend},
    {"Arithmetic, x > a, ragged uint8 to bool", Workload::Access::Lean, threshold},
    {"Arithmetic, (x / a) ** b, float32", Workload::Access::Lean, gamma},
});

}  // namespace
}  // namespace stoker::testing
