#include "solarize.h"

namespace example {

struct Solarize {
  stoker::PerSample<int> threshold = 128;  // A constant, or another node's output.

  static void describe(stoker::Schema<Solarize>& schema) {
    schema.doc("Inverts the bright values of images.")
        .input("images", "uint8, of any shape.")
        .arg("threshold", &Solarize::threshold, "Values from this one up are inverted.");
#ifdef WITH_CUDA
    schema.gpu();
#endif
  }

  stoker::TensorSpec infer(const stoker::TensorSpec& in) const {
    stoker::require(in.dtype == stoker::DType::UInt8, "the input must be uint8, not ", in.dtype);
    return in;
  }

  void run(stoker::Sample& sample) const {
    const auto in = sample.input(0).values<uint8_t>();
    const auto out = sample.output(0, sample.input_shape(0)).values<uint8_t>();
    sample.submit(SolarizeTask{in.data(), out.data(), std::ssize(in), threshold(sample)});
  }
};

void run(stoker::CpuContext& /*cpu*/, const SolarizeTask& task) {
  const SolarizeTask local = task;  // No store can change a copy, so the loop is vectorized.
  for (int64_t index = 0; index < local.size; ++index) {
    local.apply(index);
  }
}

#ifndef WITH_CUDA
void run(stoker::GpuContext& /*gpu*/, std::span<const SolarizeTask> /*tasks*/) {
  throw stoker::GpuError("this plugin was built without CUDA");
}
#endif

}  // namespace example

STOKER_PLUGIN(registry) { registry.add<example::Solarize>("example.solarize"); }
