#pragma once

#include "emulator/ptx/program.h"
#include "emulator/ptx/syntax/tree.h"

namespace stoker::emulator::ptx {

/// Decodes a kernel with all that it calls. The result refers to the module's text. Throws a
/// `Fault` that names the instruction and its line if one is not supported.
Program decode(const ModuleText& module, const Function& kernel);

}  // namespace stoker::emulator::ptx
