#pragma once

#include <stoker/kernels/crop_normalize/crop_normalize.h>
#include <stoker/kernels/gpu/context.h>

#include <cstring>
#include <vector>

// The two kernels that share a batch on a GPU. They give the same bits.

namespace stoker::kernels {

/// Stages the channels of one task after another. Mostly they are the same, and go up once.
class ChannelUploader {
 public:
  explicit ChannelUploader(GpuContext& gpu) : gpu_(gpu) {}

  /// Where `channels`, which must not be empty, are on the device.
  const ChannelNormalization* operator()(std::span<const ChannelNormalization> channels) {
    if (channels.size() != last_.size() ||
        std::memcmp(channels.data(), last_.data(), channels.size_bytes()) != 0) {
      last_ = channels;
      on_device_ = gpu_.upload(channels);
    }
    return on_device_;
  }

 private:
  GpuContext& gpu_;
  std::span<const ChannelNormalization> last_;
  const ChannelNormalization* on_device_ = nullptr;
};

/// Does the tasks that turn rows of uint8 or float32 pixels, of up to four channels, into floats.
/// Returns the others that have any output.
std::vector<const CropNormalizeTask*> normalize_pixel_rows(
    GpuContext& gpu, std::span<const CropNormalizeTask> tasks);

}  // namespace stoker::kernels
