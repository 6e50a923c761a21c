#include <stoker/kernels/jpeg/gpu/decode.h>

namespace stoker::kernels::jpeg {

void PacketTask::check() const {
  const bool is_aligned = reinterpret_cast<uintptr_t>(packet.data()) % kPacketAlignment == 0 &&
                          packet.size() % kPacketAlignment == 0;
  require(
      is_aligned && header.is_supported() && std::ssize(packet) > CellBox(header).coded_offset(),
      "the JPEG packet does not fit its header");
}

void run(CpuContext& /*cpu*/, const PacketTask& /*task*/) {
  throw ArgumentError("JPEG packets are decoded only on a GPU");
}

}  // namespace stoker::kernels::jpeg
