#include <stoker/kernels/codecs/image.h>
#include <stoker/kernels/codecs/image_codec.h>

namespace stoker::kernels {

ImageHeader read_image_header(Bytes file) { return find_image_codec(file).read_header(file); }

void decode_image(CpuContext& cpu, const DecodeTask& task) {
  const ImageCodec& codec = find_image_codec(task.file);
  const ImageHeader& header = task.header;
  Scratchpad::Scope scope(cpu.scratchpad());
  if (task.window.empty()) {
    // One pixel stands in, so that a truncated file is refused here too.
    DecodeTask probe = task;
    probe.window = {.height = 1, .width = 1};
    probe.out = cpu.scratchpad().allocate<uint8_t>(task.pixel_bytes()).data();
    codec.decode(cpu, probe);
  } else if (header.orientation == Orientation{}) {
    codec.decode(cpu, task);
  } else {
    const auto pixel_bytes = static_cast<int>(task.pixel_bytes());
    DecodeTask stored = task;
    stored.window =
        stored_window(header.orientation, reduced_extent(header.stored_height, task.reduction),
                      reduced_extent(header.stored_width, task.reduction), task.window);
    stored.out = cpu.scratchpad()
                     .allocate<uint8_t>(task.window.height * task.window.width * pixel_bytes)
                     .data();
    codec.decode(cpu, stored);
    orient(header.orientation, stored.out, stored.window.height, stored.window.width, pixel_bytes,
           task.out);
  }
}

}  // namespace stoker::kernels
