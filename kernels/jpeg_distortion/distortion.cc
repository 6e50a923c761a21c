#include <stoker/kernels/jpeg_distortion/distortion.h>

#include <stoker/kernels/colour/parts.h>
#include <stoker/kernels/jpeg/colour.h>
#include <stoker/kernels/jpeg/scan.h>
#include <stoker/kernels/jpeg_distortion/forward_rows.h>

namespace stoker::kernels {
namespace {

using jpeg::kColourSlack;
using jpeg::kUnitSide;

// A thread's share of a large image.
constexpr int64_t kBandPixels = int64_t{1} << 19;

struct Quantization {
  explicit Quantization(const jpeg::Steps& steps) : forward(steps) {
    std::array<uint16_t, 64> in_file_order{};
    for (int k = 0; k < 64; ++k) {
      in_file_order[k] = steps[jpeg::kZigzag[k]];
    }
    inverse.fill(in_file_order);
  }

  jpeg::GroupQuantizers inverse;
  jpeg::QuantizingFactors forward;
};

/// The components of one image as a decoder would see them, made a row of coding units at a time.
class DistortedPlanes {
 public:
  DistortedPlanes(Scratchpad& scratch, const JpegDistortionTask& task,
                  const std::array<jpeg::Steps, 2>& steps)
      : quantizations_{Quantization(steps[0]), Quantization(steps[1])},
        task_(task),
        padded_width_(round_up(task.width, jpeg::kRowGrain)) {
    const int64_t rows = round_up(task.height, kUnitSide);
    for (int c = 0; c < 3; ++c) {
      const int shrink = c == 0 ? 1 : 2;
      strides_[c] = padded_width_ / shrink + kColourSlack;
      const int64_t size = rows / shrink * strides_[c] + 2 * kColourSlack;
      planes_[c] = scratch.allocate<uint8_t>(size).data() + kColourSlack;
    }
  }

  /// Makes the samples of the rows from `top`, which starts a coding unit, to `bottom`.
  void encode(Scratchpad& scratch, int top, int bottom) const {
    const Scratchpad::Scope scope(scratch);
    Strip strip{};
    for (uint8_t*& pixels : strip.rgb) {
      pixels = scratch.allocate<uint8_t>(3 * padded_width_ + kColourSlack).data();
    }
    for (int c = 0; c < 3; ++c) {
      strip.samples[c] = scratch.allocate<int16_t>(padded_width_ * (c == 0 ? 16 : 8)).data();
    }
    strip.groups = scratch.allocate<int16_t>(8 * padded_width_).data();
    for (int y = top; y < bottom; y += kUnitSide) {
      split_strip(strip, y);
      transform_strip(strip, y);
    }
  }

  /// Writes rows of the output, once all are encoded.
  void decode(Scratchpad& scratch, int top, int bottom) const {
    const Scratchpad::Scope scope(scratch);
    int16_t* sums = scratch.allocate<int16_t>(jpeg::chroma_sums_size(task_.width)).data();
    const int64_t row_bytes = 3 * task_.width;
    for (int y = top; y < bottom; ++y) {
      const jpeg::ColourRow pixels{row(0, y), task_.width, false, task_.out + y * row_bytes,
                                   task_.out + bottom * row_bytes};
      if (task_.width > jpeg::kWidestUninterpolated) {
        const int far = std::clamp(y / 2 + y % 2 * 2 - 1, 0, (task_.height - 1) / 2);
        jpeg::convert_row(pixels, {.near = {row(1, y / 2), row(2, y / 2)},
                                   .far = {row(1, far), row(2, far)},
                                   .is_halved_down = true,
                                   .sums = sums});
        continue;
      }
      uint8_t repeated[2][jpeg::kWidestUninterpolated + kColourSlack] = {};
      for (int x = 0; x < task_.width; ++x) {
        repeated[0][x] = row(1, y / 2)[x / 2];
        repeated[1][x] = row(2, y / 2)[x / 2];
      }
      jpeg::convert_row(pixels, repeated[0], repeated[1]);
    }
  }

 private:
  /// Room for a row of coding units. Every row of samples has the padded width.
  struct Strip {
    std::array<uint8_t*, 2> rgb;
    std::array<int16_t*, 3> samples;
    int16_t* groups;
  };

  uint8_t* row(int component, int y) const { return planes_[component] + y * strides_[component]; }

  void copy_padded_row(int y, uint8_t* out) const {
    const int64_t size = 3 * task_.width;
    const uint8_t* in = task_.in + std::min(y, task_.height - 1) * size;
    std::copy_n(in, size, out);
    for (int x = task_.width; x < padded_width_; ++x) {
      std::copy_n(in + size - 3, 3, out + 3 * x);
    }
  }

  void split_strip(const Strip& strip, int top) const {
    const auto samples = [&](int c, int y) { return strip.samples[c] + y * padded_width_; };
    for (int y = 0; y < kUnitSide; y += 2) {
      if (top + y < task_.height) {
        copy_padded_row(top + y, strip.rgb[0]);
        copy_padded_row(top + y + 1, strip.rgb[1]);
        jpeg::split_components({{strip.rgb[0], strip.rgb[1]},
                                padded_width_,
                                {samples(0, y), samples(0, y + 1)},
                                {samples(1, y / 2), samples(2, y / 2)}});
        continue;
      }
      // Below the image, each component repeats its own last row.
      for (const auto& [c, at] : {std::pair{0, y}, {0, y + 1}, {1, y / 2}, {2, y / 2}}) {
        std::copy_n(samples(c, at - 1), padded_width_, samples(c, at));
      }
    }
  }

  void transform_strip(const Strip& strip, int top) const {
    const auto transform = [&](int c, int strip_row, int plane_row, int width) {
      const Quantization& quantization = quantizations_[c == 0 ? 0 : 1];
      const int blocks = divide_up(width, 8);
      jpeg::forward_transform(strip.samples[c] + strip_row * padded_width_, padded_width_, blocks,
                              quantization.forward, strip.groups);
      // Blocks that were made from pixels are always in its range.
      jpeg::inverse_transform(strip.groups, 0, blocks, quantization.inverse, row(c, plane_row),
                              strides_[c]);
    };
    transform(0, 0, top, task_.width);
    transform(0, 8, top + 8, task_.width);
    const int chroma_width = divide_up(task_.width, 2);
    for (int c = 1; c < 3; ++c) {
      transform(c, 0, top / 2, chroma_width);
      for (int y = top / 2; y < top / 2 + 8; ++y) {
        row(c, y)[-1] = row(c, y)[0];
        row(c, y)[chroma_width] = row(c, y)[chroma_width - 1];
      }
    }
  }

  std::array<Quantization, 2> quantizations_;
  const JpegDistortionTask& task_;
  int padded_width_;
  std::array<uint8_t*, 3> planes_{};
  std::array<int64_t, 3> strides_{};
};

}  // namespace

void run(CpuContext& cpu, const JpegDistortionTask& task) {
  if (task.height == 0 || task.width == 0) {
    return;
  }
  const Scratchpad::Scope scope(cpu.scratchpad());
  const DistortedPlanes planes(cpu.scratchpad(), task, jpeg::steps_for_quality(task.quality));
  const int64_t band = round_up(kBandPixels / task.width, kUnitSide);
  for_each_part(cpu, task.height, band, [&](CpuContext& worker, int64_t top, int64_t bottom) {
    planes.encode(worker.scratchpad(), static_cast<int>(top), static_cast<int>(bottom));
  });
  for_each_part(cpu, task.height, band, [&](CpuContext& worker, int64_t top, int64_t bottom) {
    planes.decode(worker.scratchpad(), static_cast<int>(top), static_cast<int>(bottom));
  });
}

}  // namespace stoker::kernels
