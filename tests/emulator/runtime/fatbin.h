#pragma once

#include <string>

namespace stoker::emulator {

/// The PTX in what nvcc passes to `__cudaRegisterFatBinary`. Throws a `Fault` if there is none.
std::string extract_ptx(const void* wrapper);

}  // namespace stoker::emulator
