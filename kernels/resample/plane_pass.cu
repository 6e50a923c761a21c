// A block makes one tile of the output. It blends the input's rows into floats in shared memory,
// and then blends their columns.

#include <stoker/core/rounding.h>
#include <stoker/kernels/resample/gpu_passes.h>

#include <stoker/kernels/gpu/launch.cuh>
#include <stoker/kernels/resample/pixel_types.cuh>

namespace stoker::kernels {
namespace {

constexpr int kThreads = 256;
constexpr int kBand = PlaneTiling::kBand;
constexpr int kLine = PlaneTiling::kLine;
constexpr int kChunk = PlaneTiling::kChunk;

using Lines = float[kBand * kLine];

struct PlaneWalk {
  PlanePass pass;
  FastDivisor tiles_across;
  FastDivisor tiles_down;
  FastDivisor depth;
  FastDivisor chunks;
  FastDivisor tile_length;
  FastDivisor channels;
};

/// What a block reads and writes.
struct PlaneTile {
  int32_t top, rows, left, columns;
  int32_t in_left;
  /// Elements of each input row.
  int32_t in_length;
  /// Where `in_left` of the plane's first row is, in elements.
  uint32_t in_offset;
  uint32_t plane;
};

__device__ PlaneTile locate(const PlaneWalk& walk, uint32_t index) {
  const PlanePass& pass = walk.pass;
  PlaneTile tile{};
  tile.left = static_cast<int32_t>(walk.tiles_across.split(index)) * pass.tiling.columns;
  tile.top = static_cast<int32_t>(walk.tiles_down.split(index)) * pass.tiling.rows;
  tile.columns = min(pass.tiling.columns, pass.out_width - tile.left);
  tile.rows = min(pass.tiling.rows, pass.out_height - tile.top);
  tile.plane = index;

  const int32_t channels = pass.in.extents[Volumes::kChannels];
  const int32_t first = __ldg(pass.x.first + tile.left);
  const int32_t last = __ldg(pass.x.first + tile.left + tile.columns - 1);
  tile.in_left = min(first, last);
  tile.in_length = (abs(last - first) + pass.x.count) * channels;
  const uint32_t slice = walk.depth.split(index);
  tile.in_offset = index * pass.in.strides[Volumes::kFrames] +
                   slice * pass.in.strides[Volumes::kDepth] + tile.in_left * channels;
  return tile;
}

/// `weighted_sum` of `kChunk` adjacent bytes at any alignment. It reads whole words, from up to
/// three bytes before them to four after.
__device__ void blend_bytes(const uint8_t* in, int32_t stride, const float* weights, int32_t taps,
                            float* out) {
  // A byte taken as a denormal float is 2^-149 of its value, which saves converting it.
  constexpr float kWeightScale = 0x1p120F;
  constexpr float kSumScale = 0x1p29F;
  Packet<float, kChunk> sums;
  for (float& sum : sums.items) {
    sum = kEmptySum;
  }
  auto address = reinterpret_cast<uintptr_t>(in);
#pragma unroll 4
  for (; taps > 0; --taps, ++weights, address += static_cast<uint32_t>(stride)) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): one instruction rounds it down.
    const auto* words = reinterpret_cast<const uint32_t*>(address & ~uintptr_t{3});
    const float weight = __ldg(weights) * kWeightScale;
#pragma unroll
    for (int word = 0; word < kChunk / 4; ++word) {
      const uint32_t bytes = __funnelshift_r(__ldg(words + word), __ldg(words + word + 1),
                                             8 * static_cast<uint32_t>(address));
#pragma unroll
      for (int byte = 0; byte < 4; ++byte) {
        float& sum = sums.items[4 * word + byte];
        sum = fmaf(__uint_as_float(__byte_perm(bytes, 0, 0x4440 + byte)), weight, sum);
      }
    }
  }
  for (float& sum : sums.items) {
    sum *= kSumScale;
  }
  *reinterpret_cast<Packet<float, kChunk>*>(out) = sums;
}

/// `weighted_sum` of `kChunk` elements that lie `step` apart from `offset` on, as far as they are
/// within `length` of it.
template <class In>
__device__ void blend_spaced(const In* in, uint32_t offset, int32_t stride, const float* weights,
                             int32_t taps, int32_t step, int32_t length, float* out) {
  __builtin_assume(__isGlobal(in));
  float sums[kChunk];
  for (float& sum : sums) {
    sum = kEmptySum;
  }
#pragma unroll 1
  for (; taps > 0; --taps, ++weights, offset += stride) {
    const float weight = __ldg(weights);
#pragma unroll
    for (int i = 0; i < kChunk; ++i) {
      const In element = i * step < length ? in[offset + i * step] : In{};
      sums[i] = fmaf(convert_element<float>(element), weight, sums[i]);
    }
  }
#pragma unroll
  for (int i = 0; i < kChunk; ++i) {
    if (i * step < length) {
      out[i * step] = sums[i];
    }
  }
}

template <class In>
__device__ void blend_rows(const PlaneWalk& walk, const PlaneTile& tile, Lines& lines) {
  constexpr bool kIsByte = sizeof(In) == 1;
  const PlanePass& pass = walk.pass;
  const FastDivisor chunks = walk.chunks;
  const DeviceTaps y = pass.y;
  __builtin_assume(y.count > 0);
  const int32_t stride = pass.in.strides[Volumes::kHeight];
  const In* const in = reinterpret_cast<const In*>(pass.in.data);
  uint32_t in_size = 1;
  for (int axis = 0; axis < Volumes::kRank; ++axis) {
    in_size += (pass.in.extents[axis] - 1) * pass.in.strides[axis];
  }

  const uint32_t items = round_up(tile.rows, kBand) * chunks.divisor();
  for (uint32_t item = threadIdx.x; item < items; item += kThreads) {
    uint32_t row = item;
    const auto start = static_cast<int32_t>(chunks.split(row)) * (kIsByte ? kChunk : 1);
    if (start >= tile.in_length) {
      continue;
    }
    // The last row is repeated to fill its band.
    const int32_t pixel = tile.top + min(static_cast<int32_t>(row), tile.rows - 1);
    const uint32_t offset = tile.in_offset + __ldg(y.first + pixel) * stride + start;
    const float* weights = y.weights + int64_t{pixel} * y.count;
    float* out = &lines[row % kBand * kLine + row / kBand * chunks.divisor() * kChunk + start];
    const int32_t length = tile.in_length - start;
    if constexpr (!kIsByte) {
      blend_spaced(in, offset, stride, weights, y.count, static_cast<int32_t>(chunks.divisor()),
                   length, out);
    } else if (offset >= 3 && offset + (y.count - 1) * stride + kChunk + 4 <= in_size) {
      blend_bytes(in + offset, stride, weights, y.count, out);
    } else {
#pragma unroll 1
      for (int32_t i = 0; i < min(length, kChunk); ++i) {
        out[i] = weighted_sum(in + offset + i, stride, weights, y.count);
      }
    }
  }
}

template <class Out>
__device__ __forceinline__ void store_band(const float (&sums)[kBand], int32_t rows, Out* out,
                                           uint32_t stride) {
#pragma unroll
  for (int i = 0; i < kBand; ++i, out += stride) {
    if (i < rows) {
      *out = convert_element<Out>(sums[i]);
    }
  }
}

template <class Out>
__device__ void blend_columns(const PlaneWalk& walk, const PlaneTile& tile, const Lines& lines) {
  const PlanePass& pass = walk.pass;
  const FastDivisor tile_length = walk.tile_length;
  const FastDivisor channels = walk.channels;
  const DeviceTaps x = pass.x;
  __builtin_assume(x.count > 0);
  const uint32_t pitch = pass.tiling.pitch;
  const uint32_t out_length = pass.out_width * channels.divisor();
  Out* const out =
      reinterpret_cast<Out*>(pass.out) +
      ((tile.plane * pass.out_height + tile.top) * out_length + tile.left * channels.divisor());
  __builtin_assume(__isGlobal(out));
  const int32_t* const firsts = x.first + tile.left;
  const float* const tile_weights = x.weights + int64_t{tile.left} * x.count;

  const uint32_t items = divide_up(tile.rows, kBand) * tile_length.divisor();
  for (uint32_t item = threadIdx.x; item < items; item += kThreads) {
    uint32_t band = item;
    const uint32_t element = tile_length.split(band);
    uint32_t column = element;
    const uint32_t channel = channels.split(column);
    if (column >= static_cast<uint32_t>(tile.columns)) {
      continue;
    }
    const float* weights = tile_weights + column * x.count;
    const float* in =
        &lines[band * pitch + (__ldg(firsts + column) - tile.in_left) * channels.divisor() +
               channel];
    float sums[kBand];
    for (float& sum : sums) {
      sum = kEmptySum;
    }
#pragma unroll 2
    for (int32_t taps = x.count; taps > 0; --taps, ++weights, in += channels.divisor()) {
      const float weight = __ldg(weights);
#pragma unroll
      for (int i = 0; i < kBand; ++i) {
        sums[i] = fmaf(in[i * kLine], weight, sums[i]);
      }
    }
    Out* to = out + (band * kBand * out_length + element);
    const auto rows = static_cast<int32_t>(tile.rows - band * kBand);
    if (rows >= kBand) {
      store_band(sums, kBand, to, out_length);
    } else {
      store_band(sums, rows, to, out_length);
    }
  }
}

/// With `kBytesOnly` it needs fewer registers.
template <bool kBytesOnly>
__global__ void __launch_bounds__(kThreads, kBytesOnly ? 4 : 2)
    resample_planes(const PlaneWalk* __restrict__ walks, TileMap map) {
  __shared__ __align__(16) Lines lines;
  const Tile block = find_tile(map);
  const PlaneWalk& walk = walks[block.task];
  const PlaneTile tile = locate(walk, block.index);
  switch_pixel_dtype(kBytesOnly ? DType::UInt8 : walk.pass.in.dtype,
                     [&]<class In>() { blend_rows<In>(walk, tile, lines); });
  __syncthreads();
  switch_pixel_dtype(kBytesOnly ? DType::UInt8 : walk.pass.out_dtype,
                     [&]<class Out>() { blend_columns<Out>(walk, tile, lines); });
}

}  // namespace

StagedLaunch stage_plane_passes(GpuContext& gpu, std::span<const PlanePass> passes) {
  const auto walks = gpu.stage<PlaneWalk>(std::ssize(passes));
  const auto tiles = gpu.host_scratchpad().allocate<int64_t>(std::ssize(passes));
  for (size_t i = 0; i < passes.size(); ++i) {
    const PlanePass& pass = passes[i];
    const auto& extents = pass.in.extents;
    const auto across = divide_up<int64_t>(pass.out_width, pass.tiling.columns);
    const auto down = divide_up<int64_t>(pass.out_height, pass.tiling.rows);
    walks.host[i] = {
        .pass = pass,
        .tiles_across = FastDivisor(across),
        .tiles_down = FastDivisor(down),
        .depth = FastDivisor(extents[Volumes::kDepth]),
        .chunks = FastDivisor(pass.tiling.pitch / kChunk),
        .tile_length = FastDivisor(int64_t{pass.tiling.columns} * extents[Volumes::kChannels]),
        .channels = FastDivisor(extents[Volumes::kChannels]),
    };
    tiles[i] = across * down * extents[Volumes::kDepth] * extents[Volumes::kFrames];
  }
  const bool has_only_bytes = std::ranges::all_of(passes, [](const PlanePass& pass) {
    return pass.in.dtype == DType::UInt8 && pass.out_dtype == DType::UInt8;
  });
  const auto kernel = has_only_bytes ? resample_planes<true> : resample_planes<false>;
  return [&gpu, kernel, walks, map = TileMap(gpu, tiles)] {
    launch(gpu, kernel, {map.tiles, kThreads}, walks.device, map);
  };
}

}  // namespace stoker::kernels
