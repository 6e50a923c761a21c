#pragma once

#include <stoker/core/error_context.h>
#include <stoker/operators/builtin.h>
#include <stoker/pipeline/node.h>

#include <source_location>

namespace stoker::operators {

/// Looks `name` up in the default registry. An error gives the call's line.
inline const OperatorSchema& find_operator(std::string_view name, std::source_location where) {
  try {
    return default_registry().find(name);
  } catch (...) {
    rethrow_with_context(origin_of(where));
  }
}

}  // namespace stoker::operators
