#include <stoker/operators/math/broadcast_rules.h>

#include <stoker/kernels/elementwise/broadcast.h>

namespace stoker::operators {

TensorSpec broadcast_specs(const InputSpecs& inputs, DType dtype) {
  TensorSpec result{dtype};
  for (int index = 0; index < inputs.size(); ++index) {
    const Layout& layout = inputs[index].layout;
    require(result.layout.names().ends_with(layout.names()) ||
                layout.names().ends_with(result.layout.names()),
            "the layouts ", result.layout, " and ", layout,
            " do not line up: one must be the end of the other, as \"C\" is of \"HWC\"");
    if (layout.size() > result.layout.size()) {
      result.layout = layout;
    }
    result.shape = kernels::broadcast_shapes(result.shape, inputs[index].shape);
  }
  if (result.layout.size() != result.rank()) {
    result.layout = {};
  }
  return result;
}

}  // namespace stoker::operators
