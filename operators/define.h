#pragma once

#include <stoker/pipeline/schema.h>

// A built-in operator's file includes this, defines its struct in `stoker::operators`, and ends
// with
//
//   template OperatorSchema schema_of<Flip>(std::string_view);
//
// One line in builtin.cc then gives it its name.

namespace stoker::operators {

template <class Op>
OperatorSchema schema_of(std::string_view name) {
  return Schema<Op>::make(name);
}

}  // namespace stoker::operators
