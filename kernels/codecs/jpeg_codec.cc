#include <stoker/kernels/codecs/image_codec.h>
#include <stoker/kernels/codecs/jpeg_codec.h>
#include <stoker/kernels/codecs/jpeg_fallback.h>
#include <stoker/kernels/codecs/jpeg_markers.h>
#include <stoker/kernels/codecs/pixel_writer.h>
#include <stoker/kernels/jpeg/index_cache.h>
#include <stoker/kernels/jpeg/window.h>

namespace stoker::kernels {
namespace {

// Empty if the data is irregular.
jpeg::Index make_index(Scratchpad& scratch, const jpeg::Scan& scan) {
  const std::span index = scratch.allocate<jpeg::IndexEntry>(scan.cell_count());
  return build_index(scratch, scan, index) ? index : jpeg::Index();
}

void decode_jpeg_bytes(CpuContext& cpu, const DecodeTask& task) {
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

void decode_jpeg(CpuContext& cpu, const DecodeTask& task) {
  if (task.is_8bit_color()) {
    decode_jpeg_bytes(cpu, task);
    return;
  }
  const bool wants_indices = task.content == ImageContent::Indices;
  DecodeTask bytes = task;
  bytes.format = wants_indices ? task.header.format : task.format;
  const int channels = channel_count(bytes.format);
  const int64_t row_bytes = task.window.width * channels;
  bytes.out = cpu.scratchpad().allocate<uint8_t>(task.window.height * row_bytes).data();
  decode_jpeg_bytes(cpu, bytes);

  DecodeTask rest = task;
  if (!wants_indices) {  // The colours are right already, and only need scaling.
    rest.content = ImageContent::Bands;
    rest.header.bands = channels;
  }
  PixelWriter(cpu.scratchpad(), rest,
              {.model = channels == 1 ? ColorModel::Gray : ColorModel::Rgb, .channels = channels})
      .write_rows(task.window, bytes.out, row_bytes);
}

ImageHeader read_jpeg_header(Bytes file) {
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

const ImageCodec kJpegCodec = {.read_header = read_jpeg_header, .decode = decode_jpeg};

}  // namespace stoker::kernels
