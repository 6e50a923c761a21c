#pragma once

#include <stoker/pipeline/registry.h>

namespace stoker {

/// The process's registry, which starts with the built-in operators.
Registry& default_registry();

/// Adds the operators of the shared library at `path` to that registry, and returns their names.
/// Throws, and adds none, if it is not a plugin for this release or a name is taken. Loading it
/// again changes nothing, and it is never unloaded.
std::vector<std::string> load_plugin(const std::string& path);

}  // namespace stoker
