#pragma once

#include <stoker/core/error.h>

namespace stoker {

/// Rethrows the exception being handled as an `Error` whose message starts with `context`, if that
/// is not empty.
[[noreturn]] void rethrow_with_context(std::string_view context);

}  // namespace stoker
