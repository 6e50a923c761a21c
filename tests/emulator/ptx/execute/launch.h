#pragma once

#include <cstddef>
#include <span>

#include "emulator/ptx/program.h"

namespace stoker::emulator::ptx {

/// Runs a grid one block at a time, as `Kernel::run` describes.
void launch(const Program& program, const LaunchShape& shape, std::span<const std::byte> arguments,
            GlobalMemory& memory, LaunchProfile* profile);

}  // namespace stoker::emulator::ptx
