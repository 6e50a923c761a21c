#pragma once

#include <stoker/kernels/context.h>
#include <stoker/kernels/jpeg/gpu/packet.h>

namespace stoker::kernels::jpeg {

/// Turns a packet into the pixels that the CPU gives its window. Whatever bytes the packet holds,
/// nothing outside it and `out` is touched.
struct PacketTask {
  PacketHeader header;
  Bytes packet;
  uint8_t* out = nullptr;  ///< Dense.

  /// Throws `ArgumentError` unless the header is supported and fits the packet.
  void check() const;
};

/// Throws `ArgumentError`: the CPU decodes files, not packets.
[[noreturn]] void run(CpuContext& cpu, const PacketTask& task);
/// Two launches. The tasks have been checked.
void run(GpuContext& gpu, std::span<const PacketTask> tasks);

}  // namespace stoker::kernels::jpeg
