#pragma once

#include <stoker/pipeline/registry.h>

namespace stoker::operators {

/// The first half of `load_plugin`: opens the library, and checks the operators that it offers, but
/// does not add them to the default registry. With `has_global_symbols`, libraries that are opened
/// later can use its symbols.
const Registry& open_plugin(const std::string& path, bool has_global_symbols);

}  // namespace stoker::operators
