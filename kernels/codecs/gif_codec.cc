#include <gif_lib.h>
#include <stoker/kernels/codecs/image_codec.h>
#include <stoker/kernels/codecs/pixel_writer.h>

#include <algorithm>
#include <memory>
#include <utility>

namespace stoker::kernels {
namespace {

// A giflib reader that stands at the first frame's pixels once it is made.
class GifReader {
 public:
  explicit GifReader(Bytes file) : rest_(file) {
    int error = 0;
    gif_.reset(DGifOpen(this, read, &error));
    if (!gif_) {
      fail(error);
    }
    skip_to_frame();
    const GifImageDesc& image = gif_->Image;
    area_ = {image.Top, image.Left, image.Height, image.Width};
    if (area_.empty()) {
      throw corrupt_image("GIF", "its first frame has no pixels");
    }
    // Some writers give too small a screen, which viewers enlarge.
    header_.stored_height = std::max<int64_t>(gif_->SHeight, area_.bottom());
    header_.stored_width = std::max<int64_t>(gif_->SWidth, area_.right());
    check_declared_size(header_, kMaxImageSide);
    constexpr int64_t kMaxLzwRatio = 4096;
    if (area_.height * area_.width > kMaxLzwRatio * std::ssize(file)) {
      throw too_few_bytes("GIF", header_, file);
    }
    check_expansion(header_, file);
  }
  GifReader(const GifReader&) = delete;
  GifReader& operator=(const GifReader&) = delete;

  const ImageHeader& header() const { return header_; }
  // The frame's place on the screen.
  const ImageWindow& area() const { return area_; }
  // The index around the frame: the transparent one, or else 0.
  uint8_t background() const { return background_; }
  bool is_interlaced() const { return gif_->Image.Interlace; }

  StoredPixels pixels() const {
    const ColorMapObject* map =
        gif_->Image.ColorMap != nullptr ? gif_->Image.ColorMap : gif_->SColorMap;
    if (map == nullptr) {
      return {.model = ColorModel::Gray};
    }
    return {.model = ColorModel::Palette,
            .palette = {reinterpret_cast<const uint8_t*>(map->Colors),
                        map->ColorCount * sizeof(GifColorType)}};
  }

  void read_row(uint8_t* row) {
    check(DGifGetLine(gif_.get(), row, static_cast<int>(area_.width)));
  }

 private:
  struct Close {
    void operator()(GifFileType* gif) const { DGifCloseFile(gif, nullptr); }
  };

  static int read(GifFileType* gif, GifByteType* out, int count) {
    auto& self = *static_cast<GifReader*>(gif->UserData);
    if (count > std::ssize(self.rest_)) {
      // Some writers leave out the zero that ends the last row's data. Any other use of it fails.
      const bool is_first = !std::exchange(self.past_end_, true);
      *out = 0;
      return is_first && count == 1 ? 1 : 0;
    }
    std::copy_n(self.rest_.begin(), count, out);
    self.rest_ = self.rest_.subspan(count);
    return count;
  }

  [[noreturn]] void fail(int error) const {
    if (past_end_) {
      throw truncated_image("GIF");
    }
    if (error == D_GIF_ERR_NOT_ENOUGH_MEM) {
      throw OutOfMemoryError("giflib ran out of memory");
    }
    const char* cause = GifErrorString(error);
    throw corrupt_image("GIF", "giflib says \"", cause != nullptr ? cause : "bad data", "\"");
  }

  void check(int status) const {
    if (status != GIF_OK) {
      fail(gif_->Error);
    }
  }

  void skip_to_frame() {
    GifRecordType record = UNDEFINED_RECORD_TYPE;
    while (record != IMAGE_DESC_RECORD_TYPE) {
      // Stray bytes between blocks are passed over, as in viewers.
      if (DGifGetRecordType(gif_.get(), &record) != GIF_OK && past_end_) {
        throw truncated_image("GIF");
      }
      if (record == TERMINATE_RECORD_TYPE) {
        throw corrupt_image("GIF", "it has no frame");
      }
      if (record == EXTENSION_RECORD_TYPE) {
        read_extension();
      }
    }
    check(DGifGetImageDesc(gif_.get()));
  }

  void read_extension() {
    int code = 0;
    GifByteType* block = nullptr;
    check(DGifGetExtension(gif_.get(), &code, &block));
    GraphicsControlBlock control;
    if (code == GRAPHICS_EXT_FUNC_CODE && block != nullptr &&
        DGifExtensionToGCB(block[0], block + 1, &control) == GIF_OK) {
      background_ = static_cast<uint8_t>(std::max(control.TransparentColor, 0));
    }
    while (block != nullptr) {
      check(DGifGetExtensionNext(gif_.get(), &block));
    }
  }

  Bytes rest_;
  bool past_end_ = false;
  std::unique_ptr<GifFileType, Close> gif_;
  ImageHeader header_;
  ImageWindow area_;
  uint8_t background_ = 0;
};

void decode_gif(CpuContext& cpu, const DecodeTask& task) {
  GifReader reader(task.file);
  const ImageHeader& header = reader.header();
  const ImageWindow& area = reader.area();
  PixelWriter writer(cpu.scratchpad(), task, reader.pixels());
  const std::span row = cpu.scratchpad().allocate<uint8_t>(header.stored_width);
  if (area.height < header.stored_height || area.width < header.stored_width) {
    std::ranges::fill(row, reader.background());
    writer.write_rows(task.window, row.data(), 0);
  }
  // Every row is read, since nothing else tells whether the file is complete.
  const auto read_pass = [&](int64_t first, int64_t step) {
    for (int64_t y = first; y < area.height; y += step) {
      reader.read_row(row.data());
      writer.write(area.top + y, area.left, area.width, row.data());
    }
  };
  if (!reader.is_interlaced()) {
    read_pass(0, 1);
    return;
  }
  read_pass(0, 8);
  for (const int64_t step : {8, 4, 2}) {
    read_pass(step / 2, step);
  }
}

ImageHeader read_gif_header(Bytes file) { return GifReader(file).header(); }

}  // namespace

const ImageCodec kGifCodec = {.read_header = read_gif_header, .decode = decode_gif};

}  // namespace stoker::kernels
