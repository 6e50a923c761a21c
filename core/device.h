#pragma once

#include <stoker/core/text.h>

namespace stoker {

/// Where a tensor's memory is. The default is the host.
struct Device {
  enum class Kind { Cpu, Gpu };

  static constexpr Device gpu(int index = 0) { return {Kind::Gpu, index}; }
  constexpr bool is_gpu() const { return kind == Kind::Gpu; }

  Kind kind = Kind::Cpu;
  int index = 0;

  friend bool operator==(const Device&, const Device&) = default;
};

/// A `cudaStream_t` that someone else owns. Null is the device's default stream.
struct GpuStream {
  void* handle = nullptr;
};

/// "cpu" or "gpu:N".
inline std::string to_string(Device device) {
  return device.is_gpu() ? concat("gpu:", device.index) : "cpu";
}

}  // namespace stoker
