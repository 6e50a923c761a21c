// Each output is a sum of inputs weighted by a Kaiser-windowed sinc, with libsoxr's band edges.

#include <stoker/kernels/audio/resample.h>

#include <stoker/core/rounding.h>
#include <stoker/kernels/audio/amplitude.h>
#include <stoker/kernels/dsp/recent.h>

#include <cmath>
#include <numbers>
#include <stoker/kernels/dsp/gpu_elements.cuh>

namespace stoker::kernels::audio {
namespace {

constexpr int kThreads = 128;
/// For each sample at the lower rate.
constexpr int kPieces = 16;
constexpr double kStopbandDecibels = 125;

double bessel_i0(double x) {
  double sum = 1;
  double term = 1;
  for (int k = 1; term > 1e-17 * sum; ++k) {
    term *= x * x / (4.0 * k * k);
    sum += term;
  }
  return sum;
}

/// One side of the filter, as cubic pieces. Time counts samples at the lower rate.
struct Filter {
  explicit Filter(double quality) {
    const double passband = passband_end(quality);
    // Kaiser's formulas.
    const double beta = 0.1102 * (kStopbandDecibels - 8.7);
    reach = std::ceil((kStopbandDecibels - 7.95) / (4.57 * std::numbers::pi * (1 - passband)));
    const double cutoff = (1 + passband) / 2;
    const double window_peak = bessel_i0(beta);
    const auto weight = [&](double piece) {
      const double time = piece / kPieces;
      const double angle = std::numbers::pi * cutoff * time;
      const double inside = std::max(1 - time * time / (reach * reach), 0.0);
      return cutoff * (angle == 0 ? 1 : std::sin(angle) / angle) *
             bessel_i0(beta * std::sqrt(inside)) / window_peak;
    };
    const auto slope = [&](double piece) {
      return (weight(piece + 0.005) - weight(piece - 0.005)) * 100;
    };
    for (int piece = 0; piece <= static_cast<int>(reach) * kPieces; ++piece) {
      const double start = weight(piece);
      const double rise = weight(piece + 1) - start;
      const double first = slope(piece);
      const double second = slope(piece + 1);
      pieces.push_back({static_cast<float>(start), static_cast<float>(first),
                        static_cast<float>(3 * rise - 2 * first - second),
                        static_cast<float>(first + second - 2 * rise)});
    }
  }

  size_t bytes() const { return pieces.size() * sizeof(float4); }

  double reach;
  std::vector<float4> pieces;
};

struct Clips {
  dsp::GpuElements in;
  std::byte* out;
  /// In input frames: between outputs, and how far the filter reaches. The last is 0 to copy.
  double step;
  double reach;
  int64_t in_frames;
  /// The lower rate divided by the input's.
  float gain;
  uint32_t out_size;
  FastDivisor channels;
};

struct Scales {
  FullScale in;
  FullScale out;
  DType out_dtype;
  int64_t out_bytes;
};

__global__ void __launch_bounds__(kThreads, 1)
    resample_clips(const Clips* tasks, TileMap map, const float4* pieces, Scales scales) {
  const Tile tile = find_tile(map);
  const Clips task = tasks[tile.task];
  const uint32_t index = tile.index * kThreads + threadIdx.x;
  if (index >= task.out_size) {
    return;
  }
  float sum = 0;
  if (task.reach == 0) {
    sum = task.in[index] - scales.in.silence;
  } else {
    uint32_t frame = index;
    const uint32_t channel = task.channels.split(frame);
    const double time = frame * task.step;
    const auto nearest = static_cast<int64_t>(time);
    const auto fraction = static_cast<float>(time - static_cast<double>(nearest));
    const auto first = static_cast<int64_t>(fmax(ceil(time - task.reach), 0.0));
    const int64_t last = std::min(static_cast<int64_t>(time + task.reach), task.in_frames - 1);
    for (int64_t source = first; source <= last; ++source) {
      const auto offset = static_cast<float>(static_cast<int32_t>(source - nearest));
      const float place = fabsf(offset - fraction) * (task.gain * kPieces);
      const auto piece = static_cast<int>(place);
      const float t = place - static_cast<float>(piece);
      const float4 cubic = __ldg(pieces + piece);
      const float weight = fmaf(fmaf(fmaf(cubic.w, t, cubic.z), t, cubic.y), t, cubic.x);
      sum = fmaf(weight, task.in[source * task.channels.divisor() + channel] - scales.in.silence,
                 sum);
    }
    sum *= task.gain;
  }
  dsp::store_float(task.out + index * scales.out_bytes, scales.out_dtype,
                   scales.out.silence + sum / scales.in.peak * scales.out.peak);
}

}  // namespace

void run(GpuContext& gpu, std::span<const ResamplingTask> tasks) {
  if (tasks.empty()) {
    return;
  }
  const ResamplingTask& first = tasks.front();
  const Filter& filter = dsp::recent_plan<Filter>(first.resampling.quality);
  const auto staged = gpu.stage<Clips>(std::ssize(tasks));
  std::vector<int64_t> tiles;
  tiles.reserve(tasks.size());
  for (const ResamplingTask& task : tasks) {
    const double step = task.resampling.in_rate / task.resampling.out_rate;
    const bool is_copy = step == 1 && task.in.shape == task.out.shape;
    staged.host[tiles.size()] = {dsp::GpuElements::of(task.in),
                                 task.out.data,
                                 step,
                                 is_copy ? 0 : filter.reach * std::max(step, 1.0),
                                 task.in.shape[0],
                                 static_cast<float>(std::min(1 / step, 1.0)),
                                 static_cast<uint32_t>(task.out.size()),
                                 FastDivisor(std::max<int64_t>(task.channels(), 1))};
    tiles.push_back(divide_up(task.out.size(), kThreads));
  }
  const TileMap map(gpu, tiles);
  const Scales scales{FullScale(first.in.dtype), FullScale(first.out.dtype), first.out.dtype,
                      size_of(first.out.dtype)};
  launch(gpu, resample_clips, {map.tiles, kThreads}, staged.device, map, gpu.upload(filter.pieces),
         scales);
}

}  // namespace stoker::kernels::audio
