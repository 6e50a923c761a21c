#include <png.h>
#include <stoker/core/error.h>
#include <stoker/kernels/codecs/image_codec.h>
#include <stoker/kernels/codecs/pixel_writer.h>
#include <stoker/kernels/codecs/png_chunks.h>
#include <stoker/kernels/codecs/png_inflater.h>

#include <array>
#include <bit>
#include <csetjmp>
#include <exception>

namespace stoker::kernels {
namespace {

// A libpng reader that throws instead of printing or aborting. All of its memory is in the
// scratchpad, so there is nothing to destroy.
class PngReader {
 public:
  // It reads `file`, and then what any `inflater` gives.
  PngReader(Bytes file, PngInflater* inflater, Scratchpad& scratch)
      : rest_(file),
        inflater_(inflater),
        scratch_(scratch),
        png_(png_create_read_struct_2(
            PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {}, this,
            allocate, [](png_structp, png_voidp) {})),
        info_(png_create_info_struct(png_)) {
    if (info_ == nullptr) {
      throw OutOfMemoryError("libpng could not start");
    }
    png_set_read_fn(png_, this, read);
  }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;

  // Runs `function(png, info)`, the only place where libpng may be called. An error leaves it by
  // longjmp, so it must hold no object with a destructor.
  template <class Function>
  void call(Function function) {
    if (setjmp(png_jmpbuf(png_)) != 0) {
      throw_failure();
    }
    function(png_, info_);
  }

 private:
  static void on_error(png_structp png, png_const_charp message) {
    auto& text = static_cast<PngReader*>(png_get_error_ptr(png))->message_;
    std::string_view(message).copy(text.data(), text.size() - 1);
    png_longjmp(png, 1);
  }

  static png_voidp allocate(png_structp png, png_alloc_size_t size) {
    auto& self = *static_cast<PngReader*>(png_get_mem_ptr(png));
    try {
      return self.scratch_.allocate_bytes(size);
    } catch (...) {
      self.allocation_error_ = std::current_exception();
      return nullptr;
    }
  }

  static void read(png_structp png, png_bytep out, size_t count) {
    auto& self = *static_cast<PngReader*>(png_get_io_ptr(png));
    while (count > 0) {
      if (self.rest_.empty() && self.inflater_ != nullptr) {
        self.rest_ = self.inflater_->next();
      }
      self.past_end_ = self.rest_.empty();
      if (self.past_end_) {
        png_longjmp(png, 1);
      }
      const size_t taken = std::min(count, self.rest_.size());
      out = std::copy_n(self.rest_.data(), taken, out);
      self.rest_ = self.rest_.subspan(taken);
      count -= taken;
    }
  }

  [[noreturn]] void throw_failure() const {
    if (allocation_error_) {
      std::rethrow_exception(allocation_error_);
    }
    if (past_end_) {
      throw DataError(kTruncatedPng);
    }
    throw DataError("the PNG file is corrupt (libpng: ", message_.data(), ")");
  }

  Bytes rest_;
  PngInflater* inflater_;
  Scratchpad& scratch_;
  bool past_end_ = false;
  std::exception_ptr allocation_error_;
  std::array<char, 200> message_{};
  png_structp png_;
  png_infop info_;
};

// Has libpng give 8-bit pixels, with alpha only if it is wanted.
StoredPixels ask_for_bytes(png_structp png, png_infop info, PixelFormat format) {
  png_set_expand(png);
  png_set_strip_16(png);
  if (format != PixelFormat::Rgba) {
    png_set_strip_alpha(png);
  }
  const bool has_color = (png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR) != 0;
  return {.model = has_color ? ColorModel::Rgb : ColorModel::Gray};
}

// Has libpng give the values that the file holds, one to an element.
StoredPixels ask_for_samples(png_structp png, png_infop info) {
  png_set_packing(png);
  if (std::endian::native == std::endian::little) {
    png_set_swap(png);
  }
  const int type = png_get_color_type(png, info);
  StoredPixels stored = {.model = (type & PNG_COLOR_MASK_COLOR) != 0 ? ColorModel::Rgb
                                                                     : ColorModel::Gray};
  stored.set_max_value((1U << png_get_bit_depth(png, info)) - 1);
  png_colorp colors = nullptr;
  int count = 0;
  if (type == PNG_COLOR_TYPE_PALETTE && png_get_PLTE(png, info, &colors, &count) != 0) {
    stored.model = ColorModel::Palette;
    stored.palette = {reinterpret_cast<const uint8_t*>(colors), count * sizeof(png_color)};
  }
  return stored;
}

void decode_png_rows(CpuContext& cpu, const DecodeTask& task, const PngOutline& outline,
                     PngInflater* inflater) {
  const ImageHeader& header = outline.header;
  const ImageWindow& window = task.window;
  PngReader reader(inflater != nullptr ? Bytes() : task.file, inflater, cpu.scratchpad());
  StoredPixels stored;
  int passes = 0;
  reader.call([&](png_structp png, png_infop info) {
    // The checksums are already verified, and metadata could only cost time and memory.
    png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_read_info(png, info);
    stored =
        task.is_8bit_color() ? ask_for_bytes(png, info, task.format) : ask_for_samples(png, info);
    passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    stored.channels = png_get_channels(png, info);
  });
  PixelWriter writer(cpu.scratchpad(), task, stored);

  // Interlaced rows build up over the passes. Others can take turns in one buffer.
  const bool direct = writer.only_copies() && window.width == header.stored_width;
  const int64_t row_bytes = header.stored_width * stored.pixel_bytes();
  const int64_t stride = direct || passes > 1 ? row_bytes : 0;
  uint8_t* rows =
      direct ? task.out
             : cpu.scratchpad().allocate<uint8_t>((window.height - 1) * stride + row_bytes).data();

  // Without an end chunk, only reading to the last row tells whether the file is complete.
  const int64_t last_pass_rows = outline.has_end ? window.bottom() : header.stored_height;
  reader.call([&](png_structp png, png_infop /*info*/) {
    for (int pass = 1; pass <= passes; ++pass) {
      for (int64_t y = 0; y < (pass == passes ? last_pass_rows : header.stored_height); ++y) {
        const bool kept = y >= window.top && y < window.bottom();
        uint8_t* row = kept ? rows + (y - window.top) * stride : nullptr;
        png_read_row(png, row, nullptr);
        if (kept && !direct && pass == passes) {
          writer.write(y, 0, header.stored_width, row);
        }
      }
    }
  });
}

void decode_png(CpuContext& cpu, const DecodeTask& task) {
  const PngOutline outline = read_png_outline(task.file);
  // libpng checks a chunk only on reaching its end, which a crop may never do.
  const std::vector<Bytes> data = verified_png_data(task.file);
  if (outline.has_end && !data.empty()) {
    try {
      const Scratchpad::Scope scope(cpu.scratchpad());
      PngInflater inflater(task.file, data, cpu.scratchpad());
      decode_png_rows(cpu, task, outline, &inflater);
      return;
    } catch (const DataError&) {  // NOLINT(bugprone-empty-catch): libpng says what is wrong, below.
    }
  }
  decode_png_rows(cpu, task, outline, nullptr);
}

ImageHeader read_png_header(Bytes file) { return read_png_outline(file).header; }

}  // namespace

const ImageCodec kPngCodec = {.read_header = read_png_header, .decode = decode_png};

}  // namespace stoker::kernels
