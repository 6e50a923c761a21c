#include <stoker/kernels/codecs/image_codec.h>

#ifdef STOKER_HAS_AVIF

#include <avif/avif.h>
#include <stoker/kernels/codecs/iso_boxes.h>
#include <stoker/kernels/codecs/pixel_writer.h>

#include <algorithm>
#include <bit>
#include <memory>

namespace stoker::kernels {
namespace {

// AVIF turns an image by properties of its own, and says to ignore the EXIF tag.
Orientation avif_orientation(const avifImage& image) {
  // For each quarter turn anticlockwise: unmirrored, then top to bottom, then left to right.
  constexpr uint32_t kTags[4][3] = {{1, 4, 2}, {8, 5, 7}, {3, 2, 4}, {6, 7, 5}};
  const int turns = (image.transformFlags & AVIF_TRANSFORM_IROT) != 0 ? image.irot.angle % 4 : 0;
  // The one member of `imir` has another name in each version.
  const int mirror = (image.transformFlags & AVIF_TRANSFORM_IMIR) != 0
                         ? 1 + std::bit_cast<uint8_t>(image.imir) % 2
                         : 0;
  return orientation_from_tag(kTags[turns][mirror]);
}

// A libavif decoder that has parsed the boxes once it is made.
class AvifReader {
 public:
  explicit AvifReader(Bytes file) {
    for (const std::string_view type : {"meta", "moov", "mdat"}) {
      if (find_iso_box(file, type).value_or(IsoBox{}).is_cut) {
        throw truncated_image("AVIF");
      }
    }
    if (!decoder_) {
      throw OutOfMemoryError("libavif could not start");
    }
    decoder_->strictFlags = AVIF_STRICT_DISABLED;  // Older encoders leave properties out.
    decoder_->ignoreExif = AVIF_TRUE;
    decoder_->ignoreXMP = AVIF_TRUE;
    check(avifDecoderSetIOMemory(decoder_.get(), file.data(), file.size()));
    check(avifDecoderParse(decoder_.get()));
    const avifImage& image = *decoder_->image;
    header_ = {.stored_height = image.height,
               .stored_width = image.width,
               .format = has_alpha() ? PixelFormat::Rgba : PixelFormat::Rgb,
               .orientation = avif_orientation(image)};
    if (image.yuvFormat == AVIF_PIXEL_FORMAT_YUV400) {
      header_.format = PixelFormat::Gray;
    }
    check_declared_size(header_, kMaxImageSide);
    check_expansion(header_, file);
  }

  const ImageHeader& header() const { return header_; }
  bool has_alpha() const { return decoder_->alphaPresent != 0; }

  const avifImage& decode_first_frame() {
    // The coded frame has a size of its own, which may be padded but must not dwarf the header's.
    constexpr int64_t kSparePixels = int64_t{1} << 24;
    decoder_->imageSizeLimit = static_cast<uint32_t>(
        std::min(kMaxImagePixels, header_.stored_height * header_.stored_width + kSparePixels));
    check(avifDecoderNextImage(decoder_.get()));
    const avifImage& image = *decoder_->image;
    if (image.height != header_.stored_height || image.width != header_.stored_width) {
      throw corrupt_image("AVIF", "its frame is not of the size that it declares");
    }
    return image;
  }

  void check(avifResult result) const {
    if (result == AVIF_RESULT_TRUNCATED_DATA) {
      throw truncated_image("AVIF");
    }
    if (result == AVIF_RESULT_NO_CODEC_AVAILABLE) {
      throw unsupported_image("AVIF, for which this libavif has no AV1 decoder,");
    }
    if (result != AVIF_RESULT_OK) {
      const char* detail = decoder_->diag.error;
      throw corrupt_image("AVIF", "libavif says \"",
                          detail[0] != '\0' ? detail : avifResultToString(result), "\"");
    }
  }

 private:
  std::unique_ptr<avifDecoder, void (*)(avifDecoder*)> decoder_{avifDecoderCreate(),
                                                                avifDecoderDestroy};
  ImageHeader header_;
};

void decode_avif(CpuContext& cpu, const DecodeTask& task) {
  AvifReader reader(task.file);
  const avifImage& image = reader.decode_first_frame();
  // Without an alpha channel, libavif would blend the colours with black.
  StoredPixels stored = {.model = ColorModel::Rgb, .channels = reader.has_alpha() ? 4 : 3};
  stored.set_max_value((1U << image.depth) - 1);
  const int64_t row_bytes = image.width * stored.pixel_bytes();
  avifRGBImage rgb{};
  avifRGBImageSetDefaults(&rgb, &image);
  rgb.format = reader.has_alpha() ? AVIF_RGB_FORMAT_RGBA : AVIF_RGB_FORMAT_RGB;
  rgb.rowBytes = static_cast<uint32_t>(row_bytes);
  rgb.pixels = cpu.scratchpad().allocate<uint8_t>(image.height * row_bytes).data();
  reader.check(avifImageYUVToRGB(&image, &rgb));
  PixelWriter(cpu.scratchpad(), task, stored)
      .write_rows({.height = image.height, .width = image.width}, rgb.pixels, row_bytes);
}

ImageHeader read_avif_header(Bytes file) { return AvifReader(file).header(); }

}  // namespace

const ImageCodec kAvifCodec = {.read_header = read_avif_header, .decode = decode_avif};

}  // namespace stoker::kernels

#else

namespace stoker::kernels {

// With no header there is never a task to decode.
const ImageCodec kAvifCodec = {.read_header = [](Bytes /*file*/) -> ImageHeader {
  throw codec_not_built("AVIF", "libavif", "libavif-dev");
}};

}  // namespace stoker::kernels

#endif
