#include "emulator/runtime/registry.h"

#include <list>
#include <mutex>

#include "emulator/runtime/coverage.h"
#include "emulator/runtime/errors.h"
#include "emulator/runtime/fatbin.h"

namespace stoker::emulator {
namespace {

struct Registry {
  std::mutex mutex;
  std::list<Binary> binaries;
  std::map<const void*, Function> functions;
};

Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

}  // namespace

const Kernel& Function::kernel() const {
  if (!binary->module) {
    binary->module.emplace(extract_ptx(binary->wrapper));
  }
  return binary->module->kernel(mangled_name);
}

int64_t Function::dynamic_shared_limit(int device) const {
  return dynamic_shared_limits[device].value_or(kDefaultSharedBytes -
                                                static_cast<int>(kernel().static_shared_bytes()));
}

Binary& register_binary(const void* wrapper, std::string file) {
  const std::lock_guard lock(registry().mutex);
  return registry().binaries.emplace_back(wrapper, std::move(file));
}

void register_function(Binary& binary, const void* host_function, const char* mangled_name) {
  note_registered(mangled_name, binary.file);
  const std::lock_guard lock(registry().mutex);
  registry().functions[host_function] = {&binary, mangled_name};
}

Function& find_function(const void* host_function) {
  const std::lock_guard lock(registry().mutex);
  const auto entry = registry().functions.find(host_function);
  require(entry != registry().functions.end(), cudaErrorInvalidDeviceFunction);
  return entry->second;
}

}  // namespace stoker::emulator
