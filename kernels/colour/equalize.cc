#include <stoker/kernels/colour/equalize.h>

#include <stoker/kernels/colour/parts.h>
#include <stoker/kernels/colour/pixel_runs.h>

#include <mutex>

namespace stoker::kernels {
namespace {

// A thread's share of a large image.
constexpr int64_t kEqualizePartPixels = int64_t{1} << 19;

using Histogram = std::array<int64_t, 256>;

/// Adds to the histograms of `kChannels` adjacent channels, whose pixels are `stride` bytes apart.
template <int kChannels>
void count_levels(const uint8_t* in, int64_t pixels, int64_t stride, Histogram* totals,
                  std::mutex& mutex) {
  // Neighbours are often equal, and would wait for each other if they shared a counter. The padding
  // keeps equal levels from being a multiple of 4 KiB apart.
  constexpr int kCopies = kChannels == 1 ? 8 : 4;
  uint32_t counts[kCopies][kChannels][256 + 8] = {};
  for (; pixels >= kCopies; pixels -= kCopies, in += kCopies * stride) {
#pragma GCC unroll 12
    for (int i = 0; i < kCopies * kChannels; ++i) {
      ++counts[i / kChannels][i % kChannels][in[i / kChannels * stride + i % kChannels]];
    }
  }
  for (int64_t i = 0; i < pixels * kChannels; ++i) {
    ++counts[0][i % kChannels][in[i / kChannels * stride + i % kChannels]];
  }
  const std::lock_guard lock(mutex);
  for (const auto& copy : counts) {
    for (int c = 0; c < kChannels; ++c) {
      for (int level = 0; level < 256; ++level) {
        totals[c][level] += copy[c][level];
      }
    }
  }
}

ByteTable equalizing_table(const Histogram& counts, int64_t pixels) {
  const int64_t darkest = *std::ranges::find_if(counts, [](int64_t count) { return count > 0; });
  ByteTable table;
  int64_t up_to_level = 0;
  for (int level = 0; level < 256; ++level) {
    up_to_level += counts[level];
    table[level] = equalized_level(level, up_to_level, darkest, pixels);
  }
  return table;
}

}  // namespace

void run(CpuContext& cpu, const EqualizeTask& task) {
  const int64_t channels = task.channels;
  if (task.pixels == 0 || channels == 0) {
    return;
  }
  const Scratchpad::Scope scope(cpu.scratchpad());
  const auto histograms = cpu.scratchpad().allocate<Histogram>(channels);
  std::ranges::fill(histograms, Histogram{});
  std::mutex mutex;
  const auto count_part = [&](CpuContext&, int64_t first, int64_t end) {
    const uint8_t* in = task.in + first * channels;
    int64_t c = 0;
    for (; c + 3 <= channels; c += 3) {
      count_levels<3>(in + c, end - first, channels, &histograms[c], mutex);
    }
    for (; c < channels; ++c) {
      count_levels<1>(in + c, end - first, channels, &histograms[c], mutex);
    }
  };
  for_each_part(cpu, task.pixels, kEqualizePartPixels, count_part);

  const auto tables = cpu.scratchpad().allocate<ByteTable>(channels);
  for (int64_t c = 0; c < channels; ++c) {
    tables[c] = equalizing_table(histograms[c], task.pixels);
  }
  const auto look_up_part = [&](CpuContext&, int64_t first, int64_t end) {
    look_up_channels(task.in + first * channels, task.out + first * channels, end - first, tables);
  };
  for_each_part(cpu, task.pixels, kEqualizePartPixels, look_up_part);
}

}  // namespace stoker::kernels
