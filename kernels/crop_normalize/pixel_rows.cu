#include <stoker/core/rounding.h>
#include <stoker/kernels/crop_normalize/gpu_passes.h>

#include <stoker/kernels/crop_normalize/pixel_rows.cuh>

#include <optional>

namespace stoker::kernels {
namespace pixel_rows {
namespace {

/// Keeps the cost of tiles alike, and their elements within what `RunWriter` can divide.
constexpr int64_t kMostTileElements = 16384;

using Kernel = void (*)(const Image*, TileMap);

template <class In, bool kInterleaved>
Kernel kernel_to(DType out) {
  switch (out) {
    case DType::Float32:
      return normalize_rows<In, float, kInterleaved>;
    case DType::Float16:
      return normalize_rows<In, Float16, kInterleaved>;
    case DType::BFloat16:
      return normalize_rows<In, BFloat16, kInterleaved>;
    default:
      return nullptr;
  }
}

bool is_interleaved(const CropNormalizeTask& task) {
  return task.channel_axis == task.out.shape.rank() - 1;
}

/// Null if there is none for the task's dtypes.
Kernel kernel_for(const CropNormalizeTask& task) {
  const DType out = task.out.dtype;
  if (task.in.dtype == DType::UInt8) {
    return is_interleaved(task) ? kernel_to<uint8_t, true>(out) : kernel_to<uint8_t, false>(out);
  }
  if (task.in.dtype == DType::Float32) {
    return is_interleaved(task) ? kernel_to<float, true>(out) : kernel_to<float, false>(out);
  }
  return nullptr;
}

/// A task's axes other than the channels. `frame` is negative if it has none.
struct Axes {
  explicit Axes(const CropNormalizeTask& task)
      : x(task.out.shape.rank() - (is_interleaved(task) ? 2 : 1)),
        y(x - 1),
        frame(task.out.shape.rank() < 4 ? -1
              : task.channel_axis == 0  ? 1
                                        : 0) {}

  int x, y, frame;
};

bool has_pixel_rows(const CropNormalizeTask& task) {
  const StridedView& in = task.in;
  const Shape& out = task.out.shape;
  const int c = task.channel_axis;
  const auto [x, y, frame] = Axes(task);
  if (out.rank() < 3 || out.rank() > 4 || c == y) {
    return false;
  }
  const int64_t size = size_of(in.dtype);
  const bool has_pixels = out[c] <= kMostChannels && task.start[c] == 0 && in.shape[c] > 0 &&
                          (in.shape[c] == 1 || in.strides[c] == size) &&
                          std::abs(in.strides[x]) >= in.shape[c] * size &&
                          std::abs(in.strides[x]) <= kMostChannels * size;
  // The kernel's offsets within a tile have 32 bits.
  const bool has_rows = out[x] >= kLeastWidth && in.strides[y] >= kVectorBytes &&
                        in.strides[y] <= INT32_MAX / (kStagedBytes / kVectorBytes + 1);
  return has_pixels && has_rows &&
         (frame < 0 || (in.shape[frame] == out[frame] && std::abs(in.strides[frame]) <= INT32_MAX));
}

/// Fills `image` but for its channels, and returns its number of tiles.
int64_t describe(const CropNormalizeTask& task, Image& image) {
  const StridedView& in = task.in;
  const Shape& out = task.out.shape;
  const int c = task.channel_axis;
  const auto [x, y, frame] = Axes(task);
  const int64_t frames = frame < 0 ? 1 : out[frame];
  const int64_t pixels = out[y] * out[x];

  const int64_t step = std::abs(in.strides[x]);
  constexpr int64_t kRoom = kStagedBytes - kVectorBytes;
  constexpr int64_t kRowSlack = int64_t{2} * kVectorBytes;
  const int64_t most_pixels = std::min(kMostTileElements / out[c], (kRoom - kRowSlack) / step);
  const int64_t across = divide_up(out[x], most_pixels);
  const int64_t most_rows =
      across > 1 ? 1 : std::min(most_pixels / out[x], kRoom / (out[x] * step + kRowSlack));
  const int64_t down = divide_up(out[y], most_rows);

  image = {
      .in = in.data,
      .out = task.out.data,
      .in_frame_stride = static_cast<int32_t>(frame < 0 ? 0 : in.strides[frame]),
      .in_row_stride = static_cast<int32_t>(in.strides[y]),
      .top = static_cast<int32_t>(task.start[y]),
      .left = static_cast<int32_t>(task.start[x]),
      .in_height = static_cast<int32_t>(in.shape[y]),
      .in_width = static_cast<int32_t>(in.shape[x]),
      .height = static_cast<int32_t>(out[y]),
      .width = FastDivisor(out[x]),
      .out_frame_stride = static_cast<uint32_t>(c < frame ? pixels : pixels * out[c]),
      .out_plane_stride = static_cast<uint32_t>(c < frame ? pixels * frames : pixels),
      .tile_rows = static_cast<uint16_t>(divide_up(out[y], down)),
      .tile_columns = static_cast<uint16_t>(divide_up(out[x], across)),
      .in_pixel_stride = static_cast<int16_t>(in.strides[x]),
      .in_channels = static_cast<uint8_t>(in.shape[c]),
      .out_channels = static_cast<uint8_t>(out[c]),
  };
  return frames * down * across;
}

}  // namespace
}  // namespace pixel_rows

std::vector<const CropNormalizeTask*> normalize_pixel_rows(
    GpuContext& gpu, std::span<const CropNormalizeTask> tasks) {
  std::vector<const CropNormalizeTask*> rest;
  std::vector<int64_t> tiles;
  tiles.reserve(tasks.size());
  const auto images = gpu.stage<pixel_rows::Image>(std::ssize(tasks));
  ChannelUploader upload_channels(gpu);
  pixel_rows::Kernel chosen = nullptr;
  for (const CropNormalizeTask& task : tasks) {
    if (task.out.size() == 0) {
      continue;
    }
    check_gpu_sample_size(task.out.shape);
    const pixel_rows::Kernel kernel = pixel_rows::kernel_for(task);
    if (kernel == nullptr || (chosen != nullptr && kernel != chosen) ||
        !pixel_rows::has_pixel_rows(task)) {
      rest.push_back(&task);
      continue;
    }
    chosen = kernel;
    pixel_rows::Image& image = images.host[tiles.size()];
    tiles.push_back(pixel_rows::describe(task, image));
    image.channels = upload_channels(task.channels);
  }
  if (chosen != nullptr) {
    const TileMap map(gpu, tiles);
    launch(gpu, chosen, {map.tiles, pixel_rows::kThreads}, images.device, map);
  }
  return rest;
}

}  // namespace stoker::kernels
