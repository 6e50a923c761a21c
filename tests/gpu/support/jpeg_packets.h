#pragma once

#include <stoker/kernels/jpeg/gpu/decode.h>

#include "gpu/support/gpu_tensors.h"

namespace stoker::testing {

/// A packet on the host.
struct JpegPacket {
  kernels::jpeg::PacketHeader header;
  std::vector<uint8_t> bytes;

  /// `file` must be one that the GPU decodes.
  JpegPacket(kernels::Bytes file, const kernels::ImageWindow& window, kernels::PixelFormat format) {
    using namespace kernels::jpeg;
    Scratchpad scratch;
    const std::optional<Scan> scan = read_scan(file);
    std::vector<IndexEntry> index(scan ? scan->cell_count() : 0);
    const std::optional<PacketWriter> writer =
        scan && build_index(scratch, *scan, index)
            ? PacketWriter::plan(*scan, index, window, format)
            : std::nullopt;
    if (!writer) {
      throw InternalError("the file gives no packet");
    }
    header = writer->header();
    bytes.resize(writer->size());
    writer->write(bytes.data());
  }

  int64_t out_size() const {
    return header.window.height * header.window.width * channel_count(header.format);
  }

  /// Uploads it, and allocates an output `skew` bytes past an aligned address.
  kernels::jpeg::PacketTask task(GpuTensors& tensors, int64_t skew) const {
    const TensorView packet = tensors.upload(
        {reinterpret_cast<const std::byte*>(bytes.data()), DType::UInt8, {std::ssize(bytes)}});
    const TensorView out = tensors.allocate(DType::UInt8, {out_size()}, skew);
    return {header, packet.values<uint8_t>(), out.values<uint8_t>().data()};
  }
};

}  // namespace stoker::testing
