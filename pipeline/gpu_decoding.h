#pragma once

#include <stoker/kernels/jpeg/gpu/packet.h>
#include <stoker/pipeline/node.h>
#include <stoker/pipeline/sample.h>

// A decoder that is called with `decode_on_gpu` becomes three nodes. Its own runs on the CPU as
// ever, so its draws and its errors are the same, but gives packets instead of images. An upload
// follows, and then "_decoders.unpack", which makes the images on the GPU.

namespace stoker {

inline constexpr std::string_view kDecodeOnGpu = "decode_on_gpu";

/// The outputs of such a decoder, and the inputs of "_decoders.unpack".
struct PacketPorts {
  /// The bytes to upload: a JPEG packet, or else finished pixels.
  static constexpr int kPacket = 0;
  /// The bytes of a `PacketHeader`, which is a default one for pixels.
  static constexpr int kHeader = 1;
  /// The image's shape and then a zero, so that known extents are inferred across the upload.
  static constexpr int kShape = 2;
  static constexpr int kCount = 3;

  /// For a decoder whose images would have the spec `image`.
  static std::vector<TensorSpec> specs(const TensorSpec& image);

  /// Sets all outputs for a window that the GPU is to decode.
  static void output(Sample& sample, const kernels::jpeg::PacketWriter& writer);
  /// Sets all outputs for an image that the CPU decodes, and returns where its pixels belong.
  static uint8_t* output_pixels(Sample& sample, const Shape& shape);
};

const OperatorSchema& unpack_schema();

/// Whether `node`, whose arguments are valid, is such a decoder.
bool gives_packets(const Node& node);

/// The images that a decoder's outputs stand for.
DataNode unpack(std::vector<DataNode> ports);

}  // namespace stoker
