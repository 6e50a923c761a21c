// A block windows a few frames, transforms them by Stockham's method, and writes their bins.

#include <stoker/kernels/dsp/spectrum.h>

#include <stoker/core/rounding.h>
#include <stoker/kernels/dsp/recent.h>

#include <stoker/kernels/gpu/launch.cuh>

namespace stoker::kernels::dsp {
namespace {

constexpr int kThreads = 256;
constexpr int64_t kSharedBytes = 48 << 10;
/// What a batch of transforms too long for shared memory may use, if that leaves each a block.
constexpr int64_t kWorkspaceBytes = 64 << 20;

struct Clip {
  const float* in;
  float* out;
  int32_t size;
  int32_t frames;
  /// How many take turns at its tiles of frames.
  int32_t blocks;
};

/// Joins each `radix` transforms of `span` points into one.
struct Pass {
  uint32_t radix;
  FastDivisor span;
  /// A frame's points divided by the radix.
  FastDivisor groups;
  /// From one root of unity of the joined length to the next, in the table.
  uint32_t root_step;
};

struct Transform {
  Framing framing;
  const float* window;
  /// The `nfft` roots of unity.
  const float2* roots;
  const Pass* passes;
  float2* workspace;
  int32_t pass_count;
  uint32_t window_length;
  uint32_t nfft;
  /// Half of an even `nfft`, whose pairs of elements are taken as complex numbers.
  FastDivisor points;
  FastDivisor bins;
  FastDivisor frames_per_tile;
  /// Between frames. It is odd, to spread them over the banks of shared memory.
  uint32_t pitch;
  bool is_magnitude;
  bool is_time_major;
};

__device__ float2 operator+(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }
__device__ float2 operator-(float2 a, float2 b) { return {a.x - b.x, a.y - b.y}; }
__device__ float2 operator*(float2 a, float2 b) {
  return {fmaf(a.x, b.x, -a.y * b.y), fmaf(a.x, b.y, a.y * b.x)};
}

__device__ void load_frames(const Transform& plan, const Clip& clip, int64_t first, uint32_t count,
                            float2* out) {
  const bool is_halved = plan.points.divisor() != plan.nfft;
  for (uint32_t item = threadIdx.x; item < count * plan.points.divisor(); item += kThreads) {
    uint32_t frame = item;
    const uint32_t point = plan.points.split(frame);
    const int64_t start = plan.framing.start + (first + frame) * plan.framing.step;
    const auto element = [&](uint32_t index) {
      return index < plan.window_length
                 ? plan.framing.element(clip.in, clip.size, start + index) * plan.window[index]
                 : 0.0F;
    };
    out[frame * plan.pitch + point] = {element(is_halved ? 2 * point : point),
                                       is_halved ? element(2 * point + 1) : 0.0F};
  }
}

/// A thread makes the four results of a butterfly.
__device__ void join_fours(const Transform& plan, const Pass& pass, uint32_t count,
                           const float2* in, float2* out) {
  const uint32_t groups = pass.groups.divisor();
  const uint32_t span = pass.span.divisor();
  for (uint32_t item = threadIdx.x; item < count * groups; item += kThreads) {
    uint32_t frame = item;
    uint32_t group = pass.groups.split(frame);
    const float2* const from = in + frame * plan.pitch + group;
    const uint32_t bin = pass.span.split(group);
    const uint32_t root = bin * pass.root_step;
    const float2 a = from[0];
    const float2 b = from[groups] * __ldg(plan.roots + root);
    const float2 c = from[2 * groups] * __ldg(plan.roots + 2 * root);
    const float2 d = from[3 * groups] * __ldg(plan.roots + 3 * root);
    const float2 turned = {b.y - d.y, d.x - b.x};
    float2* const to = out + frame * plan.pitch + 4 * group * span + bin;
    to[0] = (a + c) + (b + d);
    to[span] = (a - c) + turned;
    to[2 * span] = (a + c) - (b + d);
    to[3 * span] = (a - c) - turned;
  }
}

/// For any radix, a thread makes one result.
__device__ void join_any(const Transform& plan, const Pass& pass, uint32_t count, const float2* in,
                         float2* out) {
  for (uint32_t item = threadIdx.x; item < count * plan.points.divisor(); item += kThreads) {
    uint32_t frame = item;
    uint32_t result = plan.points.split(frame);
    uint32_t group = pass.groups.split(result);
    const float2* const from = in + frame * plan.pitch + group;
    const uint32_t bin = pass.span.split(group) + result * pass.span.divisor();
    float2 sum = from[0];
    for (uint32_t part = 1, root = 0; part < pass.radix; ++part) {
      root += bin * pass.root_step;
      root -= root >= plan.nfft ? plan.nfft : 0;
      sum = sum + from[part * pass.groups.divisor()] * __ldg(plan.roots + root);
    }
    out[frame * plan.pitch + group * pass.radix * pass.span.divisor() + bin] = sum;
  }
}

__device__ float2 bin_of(const Transform& plan, const float2* frame, uint32_t bin) {
  const uint32_t points = plan.points.divisor();
  if (points == plan.nfft) {
    return frame[bin];
  }
  const float2 low = frame[bin == points ? 0 : bin];
  const float2 high = frame[bin == 0 ? 0 : points - bin];
  const float2 even = {0.5F * (low.x + high.x), 0.5F * (low.y - high.y)};
  const float2 odd = {0.5F * (low.y + high.y), 0.5F * (high.x - low.x)};
  return even + odd * __ldg(plan.roots + bin);
}

__device__ void store_bins(const Transform& plan, const Clip& clip, uint32_t first, uint32_t count,
                           const float2* in) {
  const uint32_t bins = plan.bins.divisor();
  for (uint32_t item = threadIdx.x; item < plan.frames_per_tile.divisor() * bins;
       item += kThreads) {
    uint32_t outer = item;
    const uint32_t inner =
        plan.is_time_major ? plan.bins.split(outer) : plan.frames_per_tile.split(outer);
    const uint32_t frame = plan.is_time_major ? outer : inner;
    const uint32_t bin = plan.is_time_major ? inner : outer;
    if (frame < count) {
      const float2 z = bin_of(plan, in + frame * plan.pitch, bin);
      const float power = fmaf(z.x, z.x, z.y * z.y);
      const uint32_t time = first + frame;
      clip.out[plan.is_time_major ? time * bins + bin : bin * clip.frames + time] =
          plan.is_magnitude ? sqrtf(power) : power;
    }
  }
}

template <bool kIsShared>
__global__ void __launch_bounds__(kThreads, 2)
    make_spectrograms(const Clip* clips, TileMap map, Transform plan) {
  extern __shared__ float2 shared_points[];
  const Tile tile = find_tile(map);
  const Clip clip = clips[tile.task];
  const uint32_t tile_frames = plan.frames_per_tile.divisor();
  const size_t size = size_t{tile_frames} * plan.pitch;
  float2* const arrays = kIsShared ? shared_points : plan.workspace + 2 * size * blockIdx.x;
  const auto frames = static_cast<uint32_t>(clip.frames);
  for (uint32_t first = tile.index * tile_frames; first < frames;
       first += clip.blocks * tile_frames) {
    const uint32_t count = min(tile_frames, frames - first);
    load_frames(plan, clip, first, count, arrays);
    __syncthreads();
    for (int32_t number = 0; number < plan.pass_count; ++number) {
      const Pass pass = plan.passes[number];
      const float2* const in = arrays + (number % 2) * size;
      float2* const out = arrays + (1 - number % 2) * size;
      if (pass.radix == 4) {
        join_fours(plan, pass, count, in, out);
      } else {
        join_any(plan, pass, count, in, out);
      }
      __syncthreads();
    }
    store_bins(plan, clip, first, count, arrays + (plan.pass_count % 2) * size);
    __syncthreads();
  }
}

/// What depends on the length alone.
struct Tables {
  explicit Tables(int64_t nfft) : points(nfft % 2 == 0 ? nfft / 2 : nfft) {
    for (int64_t index = 0; index < nfft; ++index) {
      const std::complex<float> root(unit_root(index, nfft));
      roots.push_back({root.real(), root.imag()});
    }
    for (int64_t span = 1; span < points; span *= passes.back().radix) {
      const int64_t radix = points / span % 4 == 0 ? 4 : largest_prime_factor(points / span);
      passes.push_back({static_cast<uint32_t>(radix), FastDivisor(span),
                        FastDivisor(points / radix), static_cast<uint32_t>(nfft / (span * radix))});
    }
  }

  size_t bytes() const { return roots.size() * sizeof(float2); }

  int64_t points;
  std::vector<float2> roots;
  std::vector<Pass> passes;
};

}  // namespace

void run(GpuContext& gpu, std::span<const SpectrogramTask> tasks) {
  if (tasks.empty()) {
    return;
  }
  const SpectrogramTask& first = tasks.front();
  const Tables& tables = recent_plan<Tables>(first.spectrum.nfft);
  const int64_t pitch = tables.points | 1;
  const auto frame_bytes = static_cast<int64_t>(2 * pitch * sizeof(float2));
  const bool is_shared = frame_bytes <= kSharedBytes;
  const auto tile_frames = static_cast<int64_t>(
      std::bit_floor<uint64_t>(std::clamp<int64_t>(kSharedBytes / frame_bytes, 1, 32)));
  const int64_t most_blocks =
      is_shared ? INT32_MAX
                : std::max<int64_t>(kWorkspaceBytes / frame_bytes / std::ssize(tasks), 1);

  const GpuContext::Staged<Clip> clips = gpu.stage<Clip>(std::ssize(tasks));
  std::vector<int64_t> blocks;
  blocks.reserve(tasks.size());
  for (const SpectrogramTask& task : tasks) {
    check_gpu_sample_size(task.out.shape);
    const int64_t count = std::min(divide_up(task.frames(), tile_frames), most_blocks);
    clips.host[blocks.size()] = {task.in.data(), task.out.values<float>().data(),
                                 static_cast<int32_t>(task.in.size()),
                                 static_cast<int32_t>(task.frames()), static_cast<int32_t>(count)};
    blocks.push_back(count);
  }
  const TileMap map(gpu, blocks);
  const Scratchpad::Scope scope(gpu.scratchpad());
  const Transform plan{
      first.framing,
      gpu.upload(first.window),
      gpu.upload(tables.roots),
      gpu.upload(tables.passes),
      is_shared ? nullptr : gpu.scratchpad().allocate<float2>(2 * pitch * map.tiles).data(),
      static_cast<int32_t>(tables.passes.size()),
      static_cast<uint32_t>(first.window.size()),
      static_cast<uint32_t>(first.spectrum.nfft),
      FastDivisor(tables.points),
      FastDivisor(first.spectrum.bins()),
      FastDivisor(tile_frames),
      static_cast<uint32_t>(pitch),
      first.spectrum.is_magnitude,
      first.is_time_major};
  launch(gpu, is_shared ? make_spectrograms<true> : make_spectrograms<false>,
         {map.tiles, kThreads, is_shared ? tile_frames * frame_bytes : 0}, clips.device, map, plan);
}

}  // namespace stoker::kernels::dsp
