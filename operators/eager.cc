#include <stoker/operators/call_site.h>
#include <stoker/operators/eager.h>
#include <stoker/pipeline/eager/eager_call.h>

namespace stoker {
namespace {

EagerCall make_call(std::string_view name, const std::vector<StridedTensor>& inputs,
                    Arguments arguments, std::source_location where) {
  EagerCall call{&operators::find_operator(name, where), origin_of(where)};
  for (const StridedTensor& input : inputs) {
    call.inputs.push_back({input});
  }
  call.arguments = std::move(arguments);
  return call;
}

}  // namespace

Tensor eager(std::string_view name, const std::vector<StridedTensor>& inputs, Arguments arguments,
             std::source_location where) {
  const EagerCall call = make_call(name, inputs, std::move(arguments), where);
  const std::vector<std::vector<Tensor>> outputs = call.run().outputs;
  require(outputs.size() == 1, name, " (", call.origin, "): has ", outputs.size(),
          " outputs; call it with eager_batch");
  return outputs[0][0];
}

void eager_into(Tensor& out, std::string_view name, const std::vector<StridedTensor>& inputs,
                Arguments arguments, std::source_location where) {
  EagerCall call = make_call(name, inputs, std::move(arguments), where);
  call.out.emplace_back().emplace_back(out);
  call.run();
}

std::vector<TensorList> eager_batch(std::string_view name, const std::vector<TensorList>& inputs,
                                    Arguments arguments, std::source_location where) {
  EagerCall call = make_call(name, {}, std::move(arguments), where);
  for (const TensorList& input : inputs) {
    call.inputs.emplace_back(input.begin(), input.end());
  }
  EagerCall::Result result = call.run();
  std::vector<TensorList> outputs;
  outputs.reserve(result.outputs.size());
  for (std::vector<Tensor>& samples : result.outputs) {
    outputs.emplace_back(std::move(samples));
  }
  return outputs;
}

}  // namespace stoker
