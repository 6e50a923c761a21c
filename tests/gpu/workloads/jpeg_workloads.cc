#include "gpu/support/jpeg_packets.h"
#include "gpu/workloads/workload.h"
#include "kernels/codecs/jpeg_testing.h"

namespace stoker::testing {
namespace {

// Of about the size of ImageNet's files and their random crops.
GpuJob decode_crops(GpuTensors& tensors, int samples) {
  std::mt19937 random(1);
  const kernels::Data file =
      kernels::encode_jpeg({.height = 375, .width = 500, .quality = 95, .noise = 30}, random);
  std::vector<kernels::jpeg::PacketTask> tasks;
  int64_t bytes = 0;
  for (const Shape& size : ragged_shapes(samples, {180, 200}, {360, 400})) {
    const JpegPacket packet(file, {(375 - size[0]) / 2, (500 - size[1]) / 2, size[0], size[1]},
                            kernels::PixelFormat::Rgb);
    tasks.push_back(packet.task(tensors, 0));
    bytes += std::ssize(packet.bytes) + packet.out_size();
  }
  return {bytes, [tasks](GpuContext& gpu) { run(gpu, tasks); }};
}

const bool kJpegAdded = add_workloads({
    {"JPEG decoding, crops of 500x375 in 4:2:0", Workload::Access::Any, decode_crops},
});

}  // namespace
}  // namespace stoker::testing
