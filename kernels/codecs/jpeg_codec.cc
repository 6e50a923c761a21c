#include <stoker/kernels/codecs/image_codec.h>
#include <stoker/kernels/codecs/jpeg_codec.h>
#include <stoker/kernels/codecs/jpeg_fallback.h>
#include <stoker/kernels/codecs/jpeg_markers.h>
#include <stoker/kernels/jpeg/index_cache.h>
#include <stoker/kernels/jpeg/window.h>

namespace stoker::kernels {
namespace {

// Empty if the data is irregular.
jpeg::Index make_index(Scratchpad& scratch, const jpeg::Scan& scan) {
  const std::span index = scratch.allocate<jpeg::IndexEntry>(scan.cell_count());
  return build_index(scratch, scan, index) ? index : jpeg::Index();
}

void decode(CpuContext& cpu, const DecodeTask& task) {
  Scratchpad& scratch = cpu.scratchpad();
  jpeg::IndexCache& cache = jpeg::IndexCache::of_process();
  const auto key = jpeg::FileKey::of(task.file);
  const jpeg::KnownFile known = cache.find(key);
  const std::optional<jpeg::Scan> scan = jpeg::read_scan(task.file);

  const jpeg::Index index = known ? *known : scan ? make_index(scratch, *scan) : jpeg::Index();
  const bool is_indexed = scan && std::ssize(index) == scan->cell_count();
  if (!is_indexed || task.fast_idct ||
      !decode_window(scratch, *scan, index, task.window, task.format, task.out, task.reduction)) {
    decode_with_libjpeg(scratch, task, known || is_indexed);
  }
  if (!known) {
    cache.keep(key, index);
  }
}

ImageHeader read_header(Bytes file) {
  ImageHeader header = read_jpeg_frame(file).header;
  header.max_reduction = 8;
  return header;
}

}  // namespace

jpeg::Index index_jpeg(Scratchpad& scratch, Bytes file, const ImageHeader& header) {
  const std::optional<jpeg::Scan> scan = jpeg::read_scan(file);
  const jpeg::Index index = scan ? make_index(scratch, *scan) : jpeg::Index();
  if (index.empty()) {
    std::array<uint8_t, 3> pixel{};
    const DecodeTask probe = {
        .file = file, .header = header, .window = {.height = 1, .width = 1}, .out = pixel.data()};
    decode_with_libjpeg(scratch, probe, /*is_known_sound=*/false);
  }
  return index;
}

const ImageCodec kJpegCodec = {.read_header = read_header, .decode = decode};

}  // namespace stoker::kernels
