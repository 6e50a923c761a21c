#pragma once

#include <stoker/plugin.h>

namespace example {

/// One sample's work. On a GPU the pointers are the device's.
struct SolarizeTask {
  const uint8_t* in;
  uint8_t* out;
  int64_t size;
  int threshold;

  constexpr void apply(int64_t index) const {
    out[index] = in[index] < threshold ? in[index] : 255 - in[index];
  }
};

void run(stoker::CpuContext& cpu, const SolarizeTask& task);
/// One launch for the whole batch.
void run(stoker::GpuContext& gpu, std::span<const SolarizeTask> tasks);

}  // namespace example
