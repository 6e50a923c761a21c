#pragma once

#include <stoker/kernels/gpu/tile_map.h>

#include <array>

// The two launches that decode packets, and the samples that pass between them.

namespace stoker::kernels::jpeg {

/// The samples of each component, for whole cells.
struct DevicePlanes {
  std::array<uint8_t*, 3> data{};
  int32_t count = 0;
  int32_t luma_stride = 0;
  int32_t chroma_stride = 0;
  /// The luma samples for each of chroma.
  int32_t across = 1;
  int32_t down = 1;
};

/// From a packet to its planes.
struct CellPass {
  static constexpr int kTileCells = 64;

  const uint8_t* packet = nullptr;
  uint32_t packet_words = 0;
  uint32_t cells = 0;
  FastDivisor columns;
  int32_t components = 0;
  /// The coding units to decode in each row.
  int32_t units = 0;
  /// The number in the file of the first unit, and what each row adds to it.
  uint32_t first_unit = 0;
  uint32_t units_per_row = 0;
  /// Longer than any image if there are no restart markers.
  FastDivisor restart_interval;
  DevicePlanes planes;
};

/// From planes to a window's pixels. Places are counted from the planes' corner.
struct PixelPass {
  static constexpr int kTilePixels = 2048;

  DevicePlanes planes;
  int32_t top = 0;
  int32_t left = 0;
  /// The image's last chroma sample on each axis.
  int32_t last_chroma_row = 0;
  int32_t last_chroma_column = 0;
  FastDivisor width;
  uint32_t pixels = 0;
  int32_t channels = 0;
  int32_t red_channel = 0;
  uint8_t* out = nullptr;
};

/// `passes` is on the device.
void launch_pass(GpuContext& gpu, const CellPass* passes, const TileMap& map);
void launch_pass(GpuContext& gpu, const PixelPass* passes, const TileMap& map);

}  // namespace stoker::kernels::jpeg
