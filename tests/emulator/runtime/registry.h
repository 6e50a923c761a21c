#pragma once

#include <map>
#include <optional>
#include <string>

#include "emulator/ptx/module.h"
#include "emulator/runtime/device.h"

// The kernels that the program's files have registered. These functions lock for themselves, but
// what they return is used under the runtime's lock. Nothing is ever removed.

namespace stoker::emulator {

/// The device code of one source file.
struct Binary {
  const void* wrapper = nullptr;
  /// The library or executable that holds it.
  std::string file;
  /// Made when one of its kernels is first needed.
  std::optional<Module> module;
  /// For each device, the addresses of its variables.
  std::array<std::map<std::string, uint64_t>, kDeviceCount> variables;
};

/// One `__global__` function.
struct Function {
  Binary* binary = nullptr;
  const char* mangled_name = nullptr;
  bool was_launched = false;
  /// For each device, the limit that `cudaFuncSetAttribute` has set.
  std::array<std::optional<int>, kDeviceCount> dynamic_shared_limits;

  const Kernel& kernel() const;
  int64_t dynamic_shared_limit(int device) const;
};

Binary& register_binary(const void* wrapper, std::string file);
void register_function(Binary& binary, const void* host_function, const char* mangled_name);

/// Refuses a function that is not registered.
Function& find_function(const void* host_function);

}  // namespace stoker::emulator
