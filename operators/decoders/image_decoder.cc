#include <stoker/operators/decoders/image_decoder.h>

#include <stoker/kernels/codecs/image_codec.h>
#include <stoker/kernels/jpeg/index_cache.h>
#include <stoker/pipeline/gpu_decoding.h>

#include <algorithm>

namespace stoker::operators {
namespace {

using kernels::ImageContent;
using kernels::PixelFormat;

/// The window of the reduced image whose edges are nearest to those of `window`.
Box reduced_window(const Box& window, const Shape& size, kernels::Orientation orientation,
                   int reduction) {
  Box reduced = window;
  for (int axis = 0; axis < 2; ++axis) {
    const int64_t extent = kernels::reduced_extent(size[axis], reduction);
    // The stored image's last reduced pixel may be a partial one. A flip brings it to the front.
    const bool is_flipped =
        (axis == 0) != orientation.transpose ? orientation.flip_rows : orientation.flip_columns;
    const int64_t overhang = is_flipped ? extent * reduction - size[axis] : 0;
    const auto edge = [&](int64_t at) -> int64_t {
      if (at == 0) {
        return 0;
      }
      return at == size[axis] ? extent : (at + overhang + reduction / 2) / reduction;
    };
    reduced.start[axis] = edge(window.start[axis]);
    reduced.shape[axis] = edge(window.start[axis] + window.shape[axis]) - reduced.start[axis];
  }
  return reduced;
}

/// The most that a window of `shape` can be reduced and still have the size `least`.
int choose_reduction(const Shape& shape, const std::vector<int64_t>& least, int max_reduction) {
  int reduction = least.empty() ? 1 : max_reduction;
  while (reduction > 1 &&
         (shape[0] / reduction < least.front() || shape[1] / reduction < least.back())) {
    reduction /= 2;
  }
  return reduction;
}

/// Decodes `box`, which is relative to the task's window, into `out`.
void decode_region(CpuContext& cpu, kernels::DecodeTask task, const Box& box, uint8_t* out) {
  task.window = {.top = task.window.top + box.start[0],
                 .left = task.window.left + box.start[1],
                 .height = box.shape[0],
                 .width = box.shape[1]};
  if (box.shape[2] == task.channels()) {
    task.out = out;
    decode_image(cpu, task);
    return;
  }
  const int64_t pixels = box.shape[0] * box.shape[1];
  const int64_t pixel_bytes = task.pixel_bytes();
  const int64_t skipped_bytes = box.start[2] * size_of(task.dtype);
  const int64_t kept_bytes = box.shape[2] * size_of(task.dtype);
  task.out = cpu.scratchpad().allocate<uint8_t>(pixels * pixel_bytes).data();
  decode_image(cpu, task);
  for (int64_t i = 0; i < pixels; ++i) {
    std::copy_n(task.out + i * pixel_bytes + skipped_bytes, kept_bytes, out + i * kept_bytes);
  }
}

ImageContent choose_content(const ImageDecoder& decoder, const kernels::ImageHeader& header) {
  if (decoder.palette_indices) {
    return ImageContent::Indices;
  }
  const bool keeps_bands = decoder.output_type == ImageType::Any && header.bands > 0;
  return keeps_bands ? ImageContent::Bands : ImageContent::Colors;
}

/// Leaves the work to the GPU, if the file has an index and the task is one that it takes.
bool output_packet(Sample& sample, const kernels::DecodeTask& task) {
  namespace jpeg = kernels::jpeg;
  if (task.fast_idct || task.reduction > 1 || task.header.orientation != kernels::Orientation{}) {
    return false;
  }
  if (!task.is_8bit_color() || &kernels::find_image_codec(task.file) != &kernels::kJpegCodec) {
    return false;
  }
  const std::optional<jpeg::Scan> scan = jpeg::read_scan(task.file);
  if (!scan) {
    return false;
  }
  const jpeg::KnownFile known = jpeg::IndexCache::of_process().find(jpeg::FileKey::of(task.file));
  const std::optional<jpeg::PacketWriter> writer =
      jpeg::PacketWriter::plan(*scan, known ? *known : jpeg::Index(), task.window, task.format);
  if (writer) {
    PacketPorts::output(sample, *writer);
  }
  return writer.has_value();
}

}  // namespace

int ImageDecoder::output_count() const { return decode_on_gpu ? PacketPorts::kCount : 1; }

std::vector<TensorSpec> ImageDecoder::infer_decoded(const TensorSpec& encoded,
                                                    const Shape& size) const {
  check_encoded(encoded);
  require(downscale_to.size() <= 2 &&
              std::ranges::all_of(downscale_to, [](int64_t extent) { return extent > 0; }),
          "'downscale_to' is ", downscale_to,
          ", but must be a positive height and width, or one number for both");
  require(dtype != DType::Bool, "'dtype' is bool, but must be a numeric type");
  require(!palette_indices || (output_type != ImageType::Bgr && output_type != ImageType::YCbCr),
          "'palette_indices' gives no colours, so leave 'output_type' out");
  require(!palette_indices || downscale_to.empty(),
          "'downscale_to' would average the labels that 'palette_indices' gives; leave it out");
  const Shape known = downscale_to.empty() ? size : unknown_size();
  const std::optional<PixelFormat> format =
      palette_indices ? PixelFormat::Gray : pixel_format(output_type);
  const TensorSpec image{
      dtype, {known[0], known[1], format ? channel_count(*format) : kUnknownExtent}, "HWC"};
  return decode_on_gpu ? PacketPorts::specs(image) : std::vector{image};
}

void ImageDecoder::decode(Sample& sample, FunctionRef<Box(const Shape&)> choose_window) const {
  const kernels::ImageHeader header = read_header(sample);
  const Shape size = {header.height(), header.width()};
  const Box chosen = choose_window(size);
  require(chosen.is_inside(size), "the window ", chosen, " is not inside the image, which has ",
          size[0], " rows and ", size[1], " columns; to pad it, decode the image and use 'crop'");
  const int reduction = choose_reduction(chosen.shape, downscale_to, header.max_reduction);
  const Box window = reduced_window(chosen, size, header.orientation, reduction);

  kernels::DecodeTask task{
      .file = sample.input(0).values<uint8_t>(),
      .header = header,
      .window = {window.start[0], window.start[1], window.shape[0], window.shape[1]},
      .format = pixel_format(output_type).value_or(header.format),
      .fast_idct = use_fast_idct,
      .reduction = reduction,
      .content = choose_content(*this, header),
      .dtype = dtype};
  const Shape shape = {window.shape[0], window.shape[1], task.channels()};
  if (decode_on_gpu) {
    if (!output_packet(sample, task)) {
      task.out = PacketPorts::output_pixels(sample, shape);
      decode_image(sample.cpu(), task);
    }
    return;
  }
  if (task.window.empty()) {
    decode_image(sample.cpu(), task);  // No region will be asked for, but the file is checked.
  }
  sample.output_by_region(0, shape, [task](Sample& current, const Box& box, const TensorView& out) {
    decode_region(current.cpu(), task, box, reinterpret_cast<uint8_t*>(out.data));
  });
}

}  // namespace stoker::operators
