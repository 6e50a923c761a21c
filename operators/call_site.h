#pragma once

#include <stoker/operators/builtin.h>
#include <stoker/pipeline/node.h>

#include <source_location>

namespace stoker::operators {

/// The file and line of a C++ call, without the folder, which is that of someone's build.
inline std::string origin_of(std::source_location where) {
  const std::string_view path = where.file_name();
  return concat(path.substr(path.rfind('/') + 1), ':', where.line());
}

/// Looks `name` up in the default registry. An error gives the call's line.
inline const OperatorSchema& find_operator(std::string_view name, std::source_location where) {
  try {
    return default_registry().find(name);
  } catch (...) {
    rethrow_with_context(origin_of(where));
  }
}

}  // namespace stoker::operators
