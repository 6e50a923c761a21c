#pragma once

#include <string>

// What the running program's addresses and names stand for.

namespace stoker::emulator {

/// The path of the library or executable that holds `address`.
std::string file_at(const void* address);

/// Whether a file is one of PyTorch's libraries. Their kernels cannot be interpreted, so they are
/// shown no device.
bool is_pytorch(const std::string& file);

/// A kernel's name as its source has it, without the parameters.
std::string readable_name(const char* mangled);

}  // namespace stoker::emulator
