#pragma once

#include <stoker/kernels/crop_normalize/crop_normalize.h>

#include <stoker/kernels/gpu/elements.cuh>
#include <stoker/kernels/gpu/launch.cuh>

// A block makes whole rows of the output, or part of one, so that what it writes to each plane is
// one run. It copies their input to shared memory as it lies, 16 aligned bytes at a time, and then
// gathers from there what makes each 16 aligned bytes of the output.

namespace stoker::kernels::pixel_rows {

/// A multiple of every number of channels, so that each of a thread's packets has the same ones.
inline constexpr int kThreads = 192;
inline constexpr int kMostChannels = 4;
inline constexpr int kVectorBytes = 16;
inline constexpr int kLoadsPerThread = 5;
/// The shared memory of a block, which holds `kVectorBytes` more than its rows' pitches.
inline constexpr int kStagedBytes = kThreads * kLoadsPerThread * kVectorBytes;
/// With this many pixels in a row, a packet of the output spans at most two.
inline constexpr int kLeastWidth = 8;

/// One task, as frames of rows of pixels. Strides are in bytes.
struct alignas(16) Image {
  const std::byte* in;
  std::byte* out;
  const ChannelNormalization* channels;
  int32_t in_frame_stride;
  int32_t in_row_stride;
  /// The place of the input in the output.
  int32_t top, left, in_height, in_width;
  int32_t height;
  FastDivisor width;
  /// In elements.
  uint32_t out_frame_stride, out_plane_stride;
  uint16_t tile_rows, tile_columns;
  int16_t in_pixel_stride;
  uint8_t in_channels, out_channels;
};

/// Rows in shared memory are aligned as they are in the input, and share no vector.
constexpr int32_t staged_pitch(int32_t row_bytes, int32_t in_row_stride) {
  const int32_t least = row_bytes + kVectorBytes - 1;
  return least + ((in_row_stride - least) & (kVectorBytes - 1));
}

/// A block's part of the output, and where its input is in shared memory.
struct Patch {
  uint32_t frame;
  int32_t top, left, rows, columns;
  /// The part that has input, counted from the patch's corner.
  int32_t in_top, in_left, in_rows, in_columns;
  /// The offset of the patch's corner, even if that has no input.
  int32_t origin;
  int32_t pitch;
};

__device__ inline Patch locate(const Image& image, uint32_t index) {
  const auto width = static_cast<int32_t>(image.width.divisor());
  Patch patch{};
  if (image.tile_columns < width) {
    const uint32_t across = (width - 1) / image.tile_columns + 1;
    patch.left = static_cast<int32_t>(index % across * image.tile_columns);
    index /= across;
  }
  if (index * image.tile_rows >= static_cast<uint32_t>(image.height)) {
    const uint32_t down = (image.height - 1) / image.tile_rows + 1;
    patch.frame = index / down;
    index %= down;
  }
  patch.top = static_cast<int32_t>(index * image.tile_rows);
  patch.rows = min(int32_t{image.tile_rows}, image.height - patch.top);
  patch.columns = min(int32_t{image.tile_columns}, width - patch.left);
  patch.in_top = max(image.top - patch.top, 0);
  patch.in_left = max(image.left - patch.left, 0);
  patch.in_rows = max(min(image.top + image.in_height - patch.top, patch.rows) - patch.in_top, 0);
  patch.in_columns =
      max(min(image.left + image.in_width - patch.left, patch.columns) - patch.in_left, 0);
  return patch;
}

/// Copies `rows` of `row_bytes` to `staged` plus the misalignment of `in`. It reads between the
/// rows, but nothing before the first or after the last.
__device__ inline void stage_rows(const std::byte* in, int32_t stride, int32_t rows,
                                  int32_t row_bytes, int32_t pitch, std::byte* staged) {
  const auto skew = static_cast<int32_t>(reinterpret_cast<uintptr_t>(in) % kVectorBytes);
  const std::byte* const base = in - skew;
  const int32_t end = skew + (rows - 1) * stride + row_bytes;
  // Exact enough for the few thousand bytes of shared memory.
  const float rows_per_byte = __fdividef(1, static_cast<float>(pitch));

  uint4 vectors[kLoadsPerThread];
  bool is_wanted[kLoadsPerThread];
#pragma unroll
  for (int i = 0; i < kLoadsPerThread; ++i) {
    const auto to = static_cast<int32_t>(i * kThreads + threadIdx.x) * kVectorBytes;
    const int32_t last = to + kVectorBytes - 1 - skew;
    const auto row = static_cast<int32_t>((static_cast<float>(last) + 0.5F) * rows_per_byte);
    const int32_t from = to + min(row, rows - 1) * (stride - pitch);
    is_wanted[i] = row < rows && to - skew - row * pitch < row_bytes && from >= skew &&
                   from <= end - kVectorBytes;
    if (is_wanted[i]) {
      vectors[i] = __ldg(reinterpret_cast<const uint4*>(base + from));
    }
  }
  if (threadIdx.x < 2 * kVectorBytes) {
    const bool is_head = threadIdx.x < kVectorBytes;
    const auto inset = static_cast<int32_t>(threadIdx.x % kVectorBytes);
    const int32_t from = is_head ? skew + inset : end - 1 - inset;
    const int32_t vector = from & -kVectorBytes;
    if (inset < row_bytes && (vector < skew ? is_head : !is_head && vector > end - kVectorBytes)) {
      staged[is_head ? from : from + (rows - 1) * (pitch - stride)] = base[from];
    }
  }
#pragma unroll
  for (int i = 0; i < kLoadsPerThread; ++i) {
    if (is_wanted[i]) {
      reinterpret_cast<uint4*>(staged)[i * kThreads + threadIdx.x] = vectors[i];
    }
  }
}

/// Stages the patch's input, and notes where it is.
__device__ inline void stage_patch(const Image& image, int32_t element_bytes, Patch& patch,
                                   std::byte* staged) {
  if (patch.in_rows == 0 || patch.in_columns == 0) {
    return;
  }
  const int32_t step = image.in_pixel_stride;
  const int32_t lowest = min((patch.in_columns - 1) * step, 0);
  const int32_t row_bytes = (patch.in_columns - 1) * abs(step) + image.in_channels * element_bytes;
  const std::byte* in = image.in + int64_t{patch.frame} * image.in_frame_stride +
                        int64_t{patch.top + patch.in_top - image.top} * image.in_row_stride +
                        int64_t{patch.left + patch.in_left - image.left} * step + lowest;
  patch.pitch = staged_pitch(row_bytes, image.in_row_stride);
  patch.origin = static_cast<int32_t>(reinterpret_cast<uintptr_t>(in) % kVectorBytes) - lowest -
                 patch.in_top * patch.pitch - patch.in_left * step;
  stage_rows(in, image.in_row_stride, patch.in_rows, row_bytes, patch.pitch, staged);
}

/// Writes a patch's run in one plane, or if `kInterleaved`, its one run of whole pixels.
template <class In, class Out, bool kInterleaved>
struct RunWriter {
  static constexpr int kPacket = kVectorBytes / sizeof(Out);

  const Image& image;
  const Patch& patch;
  const std::byte* staged;
  const ChannelNormalization* channels;
  int32_t plane;
  Out* out;

  __device__ uint32_t pixel_size() const { return kInterleaved ? image.out_channels : 1; }

  /// Divides by `pixel_size()`, exactly for any element of a patch.
  __device__ uint32_t pixel_of(uint32_t element) const {
    return pixel_size() == 3 ? element * 0xAAABU >> 17 : element >> (pixel_size() / 2);
  }

  __device__ float read(int32_t offset) const {
    return static_cast<float>(*reinterpret_cast<const In*>(staged + offset));
  }

  __device__ void write_element(uint32_t element) const {
    uint32_t row = pixel_of(element);
    const uint32_t channel = plane + element - row * pixel_size();
    const uint32_t column = image.width.split(row);
    const bool is_inside = row - patch.in_top < static_cast<uint32_t>(patch.in_rows) &&
                           column - patch.in_left < static_cast<uint32_t>(patch.in_columns) &&
                           channel < image.in_channels;
    const auto offset = static_cast<int32_t>(patch.origin + row * patch.pitch +
                                             column * image.in_pixel_stride + channel * sizeof(In));
    const ChannelNormalization& how = channels[channel];
    out[element] = convert_element<Out>(is_inside ? how(read(offset)) : how.fill);
  }

  /// `count` packets from element `first` on, all of whose pixels have input. Unless `kSpansRows`,
  /// each lies within a row.
  template <bool kSpansRows>
  __device__ void write_packets(uint32_t first, uint32_t count) const {
    const uint32_t element = first + threadIdx.x * kPacket;
    uint32_t pixel = pixel_of(element);
    const uint32_t phase = element - pixel * pixel_size();
    const int32_t step = image.in_pixel_stride;

    ChannelNormalization how[kPacket];
    bool has_input[kPacket];
    uint32_t pixels_on[kPacket];
    int32_t bytes_on[kPacket];
#pragma unroll
    for (int i = 0; i < kPacket; ++i) {
      pixels_on[i] = pixel_of(phase + i);
      const uint32_t channel = plane + phase + i - pixels_on[i] * pixel_size();
      how[i] = channels[channel];
      has_input[i] = channel < image.in_channels;
      if (!has_input[i]) {
        // This makes the fill of any byte.
        how[i] = {.mean = 0, .factor = -0.0F, .offset = how[i].fill};
      }
      bytes_on[i] =
          static_cast<int32_t>(pixels_on[i] * step + (has_input[i] ? channel : 0) * sizeof(In));
    }

    const uint32_t width = image.width.divisor();
    const auto to_next_row = static_cast<int32_t>(patch.pitch - width * step);
    auto* const packets = reinterpret_cast<Packet<Out, kPacket>*>(out + first);
#pragma unroll 1
    for (uint32_t index = threadIdx.x; index < count; index += kThreads) {
      uint32_t row = pixel;
      const uint32_t column = image.width.split(row);
      const auto offset = static_cast<int32_t>(patch.origin + row * patch.pitch + column * step);
      Packet<Out, kPacket> packet;
#pragma unroll
      for (int i = 0; i < kPacket; ++i) {
        const int32_t from =
            !kSpansRows || pixels_on[i] < width - column ? offset : offset + to_next_row;
        const float value = read(from + bytes_on[i]);
        packet.items[i] = convert_element<Out>(how[i](sizeof(In) == 1 || has_input[i] ? value : 0));
      }
      packets[index] = packet;
      pixel += pixel_of(kThreads * kPacket);
    }
  }

  __device__ void write() const {
    __builtin_assume(__isGlobal(out));
    const uint32_t size = patch.rows * patch.columns * pixel_size();
    const uint32_t head =
        min(static_cast<uint32_t>(-reinterpret_cast<uintptr_t>(out) % kVectorBytes / sizeof(Out)),
            size);
    const bool has_margins = patch.in_rows < patch.rows || patch.in_columns < patch.columns;
    const uint32_t packets = has_margins ? 0 : (size - head) / kPacket;
    if (head == 0 && patch.columns * pixel_size() % kPacket == 0) {
      write_packets<false>(head, packets);
    } else {
      write_packets<true>(head, packets);
    }
#pragma unroll 1
    for (uint32_t index = threadIdx.x; index < size - packets * kPacket; index += kThreads) {
      write_element(index < head ? index : index + packets * kPacket);
    }
  }
};

template <class In, class Out, bool kInterleaved>
__global__ void __launch_bounds__(kThreads)
    normalize_rows(const Image* __restrict__ images, TileMap map) {
  __shared__ __align__(kVectorBytes) std::byte staged[kStagedBytes];
  // Shared variables cannot have initializers, which this type has.
  __shared__ __align__(kVectorBytes) std::byte table[kMostChannels * sizeof(ChannelNormalization)];
  auto* const channels = reinterpret_cast<ChannelNormalization*>(table);
  const Tile tile = find_tile(map);
  const Image image = images[tile.task];
  Patch patch = locate(image, tile.index);
  // The last warp does this, as the first has the ends of the input to copy.
  if (const uint32_t channel = kThreads - 1 - threadIdx.x; channel < image.out_channels) {
    channels[channel] = image.channels[channel];
  }
  stage_patch(image, sizeof(In), patch, staged);
  __syncthreads();

  const uint32_t pixel = patch.top * image.width.divisor() + patch.left;
  Out* out = reinterpret_cast<Out*>(image.out) + (patch.frame * image.out_frame_stride +
                                                  pixel * (kInterleaved ? image.out_channels : 1));
#pragma unroll 1
  for (int32_t plane = 0; plane < (kInterleaved ? 1 : image.out_channels); ++plane) {
    RunWriter<In, Out, kInterleaved>{image, patch, staged, channels, plane, out}.write();
    out += image.out_plane_stride;
  }
}

}  // namespace stoker::kernels::pixel_rows
