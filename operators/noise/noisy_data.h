#pragma once

#include <stoker/pipeline/tensor_spec.h>

namespace stoker::operators {

/// The base of the noise operators, whose output is like their input.
struct NoisyData {
  template <class Schema>
  static void describe(Schema& schema) {
    schema.gpu().random().input("data", "Any layout, and any dtype but bool.");
  }

  TensorSpec infer(const TensorSpec& in) const {
    require(in.dtype != DType::Bool,
            "the input must hold numbers, but is bool; convert it with fn.cast");
    return in;
  }
};

}  // namespace stoker::operators
