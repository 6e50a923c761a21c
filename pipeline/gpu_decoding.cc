#include <stoker/core/rounding.h>
#include <stoker/kernels/jpeg/gpu/decode.h>
#include <stoker/pipeline/gpu_decoding.h>
#include <stoker/pipeline/schema.h>
#include <stoker/pipeline/transfer.h>

#include <algorithm>
#include <cstring>

namespace stoker {
namespace {

using kernels::jpeg::PacketHeader;

constexpr int64_t kHeaderBytes = sizeof(PacketHeader);

Shape shape_of(const PacketHeader& header) {
  return {header.window.height, header.window.width, channel_count(header.format)};
}

// Sets the outputs that describe a packet, and returns the image's dtype.
DType describe_packet(Sample& sample, const PacketHeader& header, const Shape& shape) {
  std::memcpy(sample.output(PacketPorts::kHeader, {kHeaderBytes}).data, &header, kHeaderBytes);
  return sample.output(PacketPorts::kShape, {shape[0], shape[1], shape[2], 0}).dtype;
}

std::span<uint8_t> allocate_packet(Sample& sample, int64_t bytes) {
  return sample.output(PacketPorts::kPacket, {bytes}).values<uint8_t>();
}

/// A serialized pipeline may give it any inputs, so it trusts none.
struct Unpack {
  static void describe(Schema<Unpack>& schema) {
    schema.doc("Makes the images of a decoder that was called with `decode_on_gpu`.")
        .gpu()
        .input("packet", "A JPEG packet, or pixels.")
        .input("header", "What the packet holds.")
        .on_host()
        .input("shape", "Empty, with the image's dtype, and its extents before the last.")
        .on_host();
  }

  static TensorSpec infer(const InputSpecs& inputs) {
    const auto has_bytes = [&](int port, int rank) {
      return inputs[port].dtype == DType::UInt8 && inputs[port].rank() == rank;
    };
    require(has_bytes(PacketPorts::kPacket, 1) && has_bytes(PacketPorts::kHeader, 1) &&
                inputs[PacketPorts::kShape].rank() == 4,
            "the inputs are not a decoder's");
    const TensorSpec& image = inputs[PacketPorts::kShape];
    return {image.dtype, image.shape.slice(0, 3), "HWC"};
  }

  static void run(Sample& sample) {
    const ConstTensorView packet = sample.input(PacketPorts::kPacket);
    const ConstTensorView stored = sample.input(PacketPorts::kHeader);
    const Shape shape = sample.input_shape(PacketPorts::kShape).slice(0, 3);
    const DType dtype = sample.input(PacketPorts::kShape).dtype;
    require(stored.size() == kHeaderBytes, "the header is not a decoder's");
    PacketHeader header;
    std::memcpy(&header, stored.data, kHeaderBytes);
    if (header.image_height == 0) {
      require(shape.volume() <= packet.size() / size_of(dtype), "the packet has too few pixels");
      sample.forward_input(0, PacketPorts::kPacket, shape);
      return;
    }
    require(header.is_supported() && shape == shape_of(header) && dtype == DType::UInt8,
            "the header is not a decoder's");
    sample.submit(
        kernels::jpeg::PacketTask{header, packet.values<uint8_t>(),
                                  reinterpret_cast<uint8_t*>(sample.output(0, shape).data)});
  }
};

}  // namespace

std::vector<TensorSpec> PacketPorts::specs(const TensorSpec& image) {
  return {{DType::UInt8, {kUnknownExtent}},
          {DType::UInt8, {kHeaderBytes}},
          {image.dtype, {image.shape[0], image.shape[1], image.shape[2], 0}}};
}

void PacketPorts::output(Sample& sample, const kernels::jpeg::PacketWriter& writer) {
  const PacketHeader& header = writer.header();
  describe_packet(sample, header, shape_of(header));
  writer.write(allocate_packet(sample, writer.size()).data());
}

uint8_t* PacketPorts::output_pixels(Sample& sample, const Shape& shape) {
  const int64_t bytes = shape.volume() * size_of(describe_packet(sample, {}, shape));
  // An upload may put samples back to back, and the next must still be aligned.
  const std::span packet =
      allocate_packet(sample, round_up(bytes, kernels::jpeg::kPacketAlignment));
  std::ranges::fill(packet.subspan(bytes), 0);
  return packet.data();
}

const OperatorSchema& unpack_schema() {
  static const auto* const schema = new OperatorSchema(Schema<Unpack>::make("_decoders.unpack"));
  return *schema;
}

bool gives_packets(const Node& node) {
  const auto argument = std::ranges::find(node.arguments, kDecodeOnGpu, &Argument::name);
  bool is_set = false;
  if (node.schema->allows_mixed && argument != node.arguments.end()) {
    read_constant(*argument->value.constant(), is_set);
  }
  return is_set;
}

DataNode unpack(std::vector<DataNode> ports) {
  const std::shared_ptr<const Node> decoder = ports.front().producer();
  ports[PacketPorts::kPacket] = upload(ports[PacketPorts::kPacket], decoder->origin);
  return make_node(unpack_schema(), std::move(ports), {}, decoder->origin, decoder.get()).front();
}

}  // namespace stoker
