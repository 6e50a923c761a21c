#pragma once

#include <stoker/core/function_ref.h>
#include <stoker/pipeline/node.h>
#include <stoker/testing/faults.h>

// What the checks on both devices share.

namespace stoker::testing::detail {

/// The faults that `check` adds and the exception that it throws, each after the operator's name.
inline Faults collect_faults(std::string_view name, FunctionRef<void(Faults&)> check) {
  Faults faults;
  try {
    check(faults);
  } catch (const std::exception& error) {
    faults.push_back(concat("its example failed: ", error.what()));
  }
  for (std::string& fault : faults) {
    fault = concat(name, ": ", fault);
  }
  return faults;
}

/// The same example, which throws unless its last operator is `name`.
inline Example ending_in(std::string_view name, const Example& example) {
  return [name, &example](const ExampleInputs& inputs) {
    DataNode result = example(inputs);
    const std::string& last = result.producer()->schema->name;
    require(last == name, "it ends in '", last, "'; return the output of '", name, "' itself");
    return result;
  };
}

inline bool blames_the_input(const Error& error) {
  return dynamic_cast<const ArgumentError*>(&error) != nullptr ||
         dynamic_cast<const DataError*>(&error) != nullptr;
}

}  // namespace stoker::testing::detail
