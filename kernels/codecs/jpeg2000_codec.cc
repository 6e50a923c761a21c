#include <stoker/kernels/codecs/image_codec.h>

#ifdef STOKER_HAS_JPEG2000

#include <openjpeg.h>
#include <stoker/kernels/codecs/jpeg2000_header.h>

#include <algorithm>
#include <cmath>
#include <memory>

namespace stoker::kernels {
namespace {

using Jpeg2000Image = std::unique_ptr<opj_image_t, void (*)(opj_image_t*)>;

// The file, and OpenJPEG's first error, behind its callbacks.
struct Jpeg2000Input {
  Bytes file;
  size_t position = 0;
  std::array<char, 200> message{};

  static Jpeg2000Input& self(void* data) { return *static_cast<Jpeg2000Input*>(data); }

  static OPJ_SIZE_T read(void* out, OPJ_SIZE_T wanted, void* data) {
    const Bytes rest = self(data).file.subspan(self(data).position);
    const size_t count = std::min(wanted, rest.size());
    std::copy_n(rest.begin(), count, static_cast<uint8_t*>(out));
    self(data).position += count;
    return count > 0 ? count : static_cast<OPJ_SIZE_T>(-1);
  }

  static OPJ_BOOL seek(OPJ_OFF_T offset, void* data) {
    if (offset < 0 || offset > std::ssize(self(data).file)) {
      return OPJ_FALSE;
    }
    self(data).position = offset;
    return OPJ_TRUE;
  }

  static OPJ_OFF_T skip(OPJ_OFF_T count, void* data) {
    return seek(static_cast<OPJ_OFF_T>(self(data).position) + count, data) != 0 ? count : -1;
  }

  static void on_error(const char* text, void* data) {
    auto& kept = self(data).message;
    if (kept[0] == '\0') {
      const std::string_view line(text);
      line.substr(0, line.find('\n')).copy(kept.data(), kept.size() - 1);
    }
  }
};

Jpeg2000Image run_openjpeg(Bytes file, bool has_boxes, bool ignores_palette) {
  Jpeg2000Input input = {.file = file};
  constexpr size_t kBufferBytes = size_t{1} << 16;
  const std::unique_ptr<opj_stream_t, void (*)(opj_stream_t*)> stream(
      opj_stream_create(kBufferBytes, OPJ_TRUE), opj_stream_destroy);
  const std::unique_ptr<opj_codec_t, void (*)(opj_codec_t*)> codec(
      opj_create_decompress(has_boxes ? OPJ_CODEC_JP2 : OPJ_CODEC_J2K), opj_destroy_codec);
  if (!stream || !codec) {
    throw OutOfMemoryError("OpenJPEG could not start");
  }
  opj_stream_set_user_data(stream.get(), &input, nullptr);
  opj_stream_set_user_data_length(stream.get(), file.size());
  opj_stream_set_read_function(stream.get(), Jpeg2000Input::read);
  opj_stream_set_seek_function(stream.get(), Jpeg2000Input::seek);
  opj_stream_set_skip_function(stream.get(), Jpeg2000Input::skip);
  opj_set_error_handler(codec.get(), Jpeg2000Input::on_error, &input);

  opj_dparameters_t parameters;
  opj_set_default_decoder_parameters(&parameters);
  if (ignores_palette) {
    parameters.flags |= OPJ_DPARAMETERS_IGNORE_PCLR_CMAP_CDEF_FLAG;
  }
  opj_image_t* result = nullptr;
  const bool has_header = opj_setup_decoder(codec.get(), &parameters) != 0 &&
                          opj_decoder_set_strict_mode(codec.get(), OPJ_TRUE) != 0 &&
                          opj_read_header(stream.get(), codec.get(), &result) != 0;
  Jpeg2000Image image(result, opj_image_destroy);
  if (!has_header || opj_decode(codec.get(), stream.get(), result) == 0) {
    throw corrupt_image("JPEG 2000", "OpenJPEG says \"", input.message.data(), "\"");
  }
  return image;
}

// Puts the part of a component that lies under the window's row `y` in every `step`th element, made
// unsigned and scaled to `max_value`. A subsampled component is repeated.
template <class T>
void place_component(const opj_image_t& image, const opj_image_comp_t& component, int64_t y,
                     const ImageWindow& window, int64_t max_value, int step, T* out) {
  const auto place = [](int64_t at, int64_t stride, int64_t origin, int64_t extent) {
    return std::clamp<int64_t>((stride == 1 ? at : at / stride) - origin, 0, extent - 1);
  };
  const OPJ_INT32* row =
      component.data + place(image.y0 + y, component.dy, component.y0, component.h) * component.w;
  const int64_t most = (int64_t{1} << component.prec) - 1;
  const int64_t bias = component.sgnd != 0 ? (most + 1) / 2 : 0;
  for (int64_t x = 0; x < window.width; ++x) {
    const int64_t column =
        place(image.x0 + window.left + x, component.dx, component.x0, component.w);
    const int64_t value = std::clamp<int64_t>(row[column] + bias, 0, most);
    out[x * step] =
        static_cast<T>(most == max_value ? value : (value * max_value + most / 2) / most);
  }
}

// Full-range BT.601, as in JPEG.
template <class T>
void ycc_to_rgb(T* pixel, double max_value) {
  const double luma = pixel[0];
  const double blue = pixel[1] - (max_value + 1) / 2;
  const double red = pixel[2] - (max_value + 1) / 2;
  const auto level = [&](double value) {
    return static_cast<T>(std::lround(std::clamp(value, 0.0, max_value)));
  };
  pixel[0] = level(luma + 1.402 * red);
  pixel[1] = level(luma - 0.344136 * blue - 0.714136 * red);
  pixel[2] = level(luma + 1.772 * blue);
}

template <class T>
void write_components(Scratchpad& scratch, const opj_image_t& image, const StoredPixels& stored,
                      bool is_ycc, const DecodeTask& task) {
  const ImageWindow& window = task.window;
  PixelWriter writer(scratch, task, stored);
  T* row = scratch.allocate<T>(window.width * stored.channels).data();
  for (int64_t y = window.top; y < window.bottom(); ++y) {
    for (int c = 0; c < stored.channels; ++c) {
      place_component(image, image.comps[c], y, window, static_cast<int64_t>(stored.max_value),
                      stored.channels, row + c);
    }
    for (int64_t x = 0; is_ycc && x < window.width; ++x) {
      ycc_to_rgb(row + x * stored.channels, stored.max_value);
    }
    writer.write(y, window.left, window.width, row);
  }
}

void decode_jpeg2000(CpuContext& cpu, const DecodeTask& task) {
  const Jpeg2000Outline outline = read_jpeg2000_outline(task.file);
  const bool keeps_indices = outline.has_palette && task.content == ImageContent::Indices;
  const Jpeg2000Image image = run_openjpeg(task.file, outline.has_boxes, keeps_indices);
  StoredPixels stored = {.model = keeps_indices ? ColorModel::Gray : outline.model,
                         .channels = keeps_indices ? 1 : outline.channels};
  if (image->numcomps < static_cast<uint32_t>(stored.channels)) {
    throw corrupt_image("JPEG 2000", "it has fewer components than it declares");
  }
  uint32_t bits = 1;
  for (const opj_image_comp_t& component : std::span(image->comps, stored.channels)) {
    if (component.data == nullptr || component.w == 0 || component.h == 0) {
      throw corrupt_image("JPEG 2000", "a component has no samples");
    }
    if (component.prec < 1 || component.prec > 16) {
      throw unsupported_image("JPEG 2000 with ", component.prec, "-bit samples");
    }
    bits = std::max(bits, component.prec);
  }
  stored.set_max_value((1U << bits) - 1);
  const auto write = bits > 8 ? write_components<uint16_t> : write_components<uint8_t>;
  write(cpu.scratchpad(), *image, stored, outline.is_ycc && !keeps_indices, task);
}

ImageHeader read_jpeg2000_header(Bytes file) { return read_jpeg2000_outline(file).header; }

}  // namespace

const ImageCodec kJpeg2000Codec = {.read_header = read_jpeg2000_header, .decode = decode_jpeg2000};

}  // namespace stoker::kernels

#else

namespace stoker::kernels {

// With no header there is never a task to decode.
const ImageCodec kJpeg2000Codec = {.read_header = [](Bytes /*file*/) -> ImageHeader {
  throw codec_not_built("JPEG 2000", "OpenJPEG", "libopenjp2-7-dev");
}};

}  // namespace stoker::kernels

#endif
