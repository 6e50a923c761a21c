#pragma once

#include <stoker/core/text.h>

namespace stoker {

/// Where a tensor's memory is. The default is the host.
struct Device {
  enum class Kind { Cpu, Gpu };

  Kind kind = Kind::Cpu;
  int index = 0;

  friend bool operator==(const Device&, const Device&) = default;
};

/// "cpu" or "gpu:N".
inline std::string to_string(Device device) {
  return device.kind == Device::Kind::Cpu ? "cpu" : concat("gpu:", device.index);
}

}  // namespace stoker
