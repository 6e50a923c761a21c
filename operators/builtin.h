#pragma once

#include <stoker/pipeline/registry.h>

namespace stoker {

/// Adds every operator that ships with Stoker.
void register_builtin_operators(Registry& registry);

/// The process's registry, which starts with the built-in operators. Add to it only while no other
/// thread uses it.
Registry& default_registry();

namespace operators {

/// Defined in `define.h`, and instantiated by each operator's own file.
template <class Op>
OperatorSchema schema_of(std::string_view name);

}  // namespace operators
}  // namespace stoker
