#pragma once

#include <string_view>

#include "emulator/ptx/syntax/tree.h"

namespace stoker::emulator::ptx {

/// Reads everything but the bodies of functions. Throws a `Fault` that names the line.
ModuleText parse_module(std::string_view text);

/// Reads the body of a function that has one.
Body parse_body(const Function& function);

}  // namespace stoker::emulator::ptx
