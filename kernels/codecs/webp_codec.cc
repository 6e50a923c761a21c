#include <stoker/kernels/codecs/image_codec.h>
#include <stoker/kernels/codecs/pixel_writer.h>
#include <webp/decode.h>
#include <webp/demux.h>

#include <algorithm>
#include <memory>

namespace stoker::kernels {
namespace {

struct WebpOutline {
  ImageHeader header;
  Bytes frame;       // The coded first frame.
  ImageWindow area;  // Its place on the canvas.
};

void check_webp(VP8StatusCode status) {
  if (status == VP8_STATUS_OUT_OF_MEMORY) {
    throw OutOfMemoryError("libwebp ran out of memory");
  }
  if (status != VP8_STATUS_OK) {
    throw corrupt_image("WebP", "libwebp cannot decode its pixels");
  }
}

WebpOutline read_webp_outline(Bytes file) {
  if (size_t{read_unsigned(file.subspan(4, 4), /*big_endian=*/false)} + 8 > file.size()) {
    throw truncated_image("WebP");
  }
  const WebPData data = {file.data(), file.size()};
  const std::unique_ptr<WebPDemuxer, void (*)(WebPDemuxer*)> chunks(WebPDemux(&data),
                                                                    WebPDemuxDelete);
  WebPIterator frame;
  WebPBitstreamFeatures features;
  if (!chunks || WebPGetFeatures(file.data(), file.size(), &features) != VP8_STATUS_OK ||
      WebPDemuxGetFrame(chunks.get(), 1, &frame) == 0) {
    throw corrupt_image("WebP", "its chunks do not make an image");
  }
  WebpOutline outline = {
      .header = {.stored_height = WebPDemuxGetI(chunks.get(), WEBP_FF_CANVAS_HEIGHT),
                 .stored_width = WebPDemuxGetI(chunks.get(), WEBP_FF_CANVAS_WIDTH),
                 .format = features.has_alpha != 0 ? PixelFormat::Rgba : PixelFormat::Rgb},
      .frame = {frame.fragment.bytes, frame.fragment.size},
      .area = {frame.y_offset, frame.x_offset, frame.height, frame.width}};
  WebPDemuxReleaseIterator(&frame);
  WebPChunkIterator exif;
  if (WebPDemuxGetChunk(chunks.get(), "EXIF", 1, &exif) != 0) {
    outline.header.orientation = read_exif_orientation({exif.chunk.bytes, exif.chunk.size});
    WebPDemuxReleaseChunkIterator(&exif);
  }
  check_declared_size(outline.header, kMaxImageSide);
  check_expansion(outline.header, file);
  return outline;
}

// The part of a frame to decode for `window`. libwebp starts at even places, and takes the crop's
// edges for the image's when it interpolates chroma, so there is a margin.
ImageWindow webp_crop(const ImageWindow& frame, const ImageWindow& window) {
  const auto axis = [](int64_t first, int64_t end, int64_t extent) {
    constexpr int64_t kMargin = 2;
    const int64_t start = std::clamp<int64_t>(first - kMargin, 0, extent - 1) / 2 * 2;
    return std::pair{start, std::clamp(end + kMargin, start + 1, extent) - start};
  };
  const auto [top, height] =
      axis(window.top - frame.top, window.bottom() - frame.top, frame.height);
  const auto [left, width] =
      axis(window.left - frame.left, window.right() - frame.left, frame.width);
  return {top, left, height, width};
}

void decode_webp(CpuContext& cpu, const DecodeTask& task) {
  const auto [header, frame, area] = read_webp_outline(task.file);
  const int channels = task.format == PixelFormat::Rgba ? 4 : 3;
  PixelWriter writer(cpu.scratchpad(), task, {.model = ColorModel::Rgb, .channels = channels});
  if (area.height < header.stored_height || area.width < header.stored_width) {
    // An animation's canvas starts as transparent black.
    const std::span blank = cpu.scratchpad().allocate<uint8_t>(task.window.width * channels);
    std::ranges::fill(blank, 0);
    writer.write_rows(task.window, blank.data(), 0);
  }

  const ImageWindow crop = webp_crop(area, task.window);
  const std::span pixels = cpu.scratchpad().allocate<uint8_t>(crop.height * crop.width * channels);
  WebPDecoderConfig config;
  if (WebPInitDecoderConfig(&config) == 0) {
    throw InternalError("libwebp is not the version that Stoker was built with");
  }
  config.options.use_cropping = 1;
  config.options.crop_top = static_cast<int>(crop.top);
  config.options.crop_left = static_cast<int>(crop.left);
  config.options.crop_height = static_cast<int>(crop.height);
  config.options.crop_width = static_cast<int>(crop.width);
  config.output.colorspace = channels == 4 ? MODE_RGBA : MODE_RGB;
  config.output.is_external_memory = 1;
  config.output.u.RGBA = {pixels.data(), static_cast<int>(crop.width * channels), pixels.size()};
  check_webp(WebPDecode(frame.data(), frame.size(), &config));
  writer.write_rows({area.top + crop.top, area.left + crop.left, crop.height, crop.width},
                    pixels.data(), crop.width * channels);
}

ImageHeader read_webp_header(Bytes file) { return read_webp_outline(file).header; }

}  // namespace

const ImageCodec kWebpCodec = {.read_header = read_webp_header, .decode = decode_webp};

}  // namespace stoker::kernels
