#include <stoker/kernels/jpeg/gpu/decode.h>

#include <stoker/core/rounding.h>
#include <stoker/kernels/jpeg/gpu/passes.h>

namespace stoker::kernels::jpeg {
namespace {

DevicePlanes allocate_planes(Scratchpad& scratch, const PacketHeader& header, const CellBox& box) {
  const Sampling& sampling = header.sampling;
  DevicePlanes planes{.count = header.planes(),
                      .luma_stride = box.columns * kCellWidth,
                      .chroma_stride = box.columns * kCellWidth / sampling.across,
                      .across = sampling.across,
                      .down = sampling.down};
  for (int c = 0; c < planes.count; ++c) {
    const int64_t row_of_cells =
        c == 0 ? planes.luma_stride * sampling.unit_height() : planes.chroma_stride * 8;
    planes.data[c] = scratch.allocate<uint8_t>(box.rows * row_of_cells).data();
  }
  return planes;
}

CellPass cell_pass(const PacketTask& task, const CellBox& box, const DevicePlanes& planes) {
  const PacketHeader& header = task.header;
  const auto units_per_row =
      static_cast<uint32_t>(divide_up(header.image_width, header.sampling.unit_width()));
  return {.packet = task.packet.data(),
          .packet_words = static_cast<uint32_t>(task.packet.size() / 4),
          .cells = static_cast<uint32_t>(box.count()),
          .columns = FastDivisor(box.columns),
          .components = header.sampling.components,
          .units = box.units,
          .first_unit = box.top * units_per_row + box.left * header.sampling.units_per_cell(),
          .units_per_row = units_per_row,
          .restart_interval =
              FastDivisor(header.restart_interval > 0 ? header.restart_interval : INT32_MAX),
          .planes = planes};
}

PixelPass pixel_pass(const PacketTask& task, const CellBox& box, const DevicePlanes& planes) {
  const PacketHeader& header = task.header;
  const int top = box.top * header.sampling.unit_height();
  const int left = box.left * kCellWidth;
  return {.planes = planes,
          .top = static_cast<int32_t>(header.window.top - top),
          .left = static_cast<int32_t>(header.window.left - left),
          .last_chroma_row = (header.image_height - 1 - top) / planes.down,
          .last_chroma_column = (header.image_width - 1 - left) / planes.across,
          .width = FastDivisor(header.window.width),
          .pixels = static_cast<uint32_t>(header.window.height * header.window.width),
          .channels = channel_count(header.format),
          .red_channel = header.format == PixelFormat::Bgr ? 2 : 0,
          .out = task.out};
}

}  // namespace

void run(GpuContext& gpu, std::span<const PacketTask> tasks) {
  const Scratchpad::Scope scope(gpu.scratchpad());
  const auto cells = gpu.stage<CellPass>(std::ssize(tasks));
  const auto pixels = gpu.stage<PixelPass>(std::ssize(tasks));
  std::vector<int64_t> cell_tiles(tasks.size());
  std::vector<int64_t> pixel_tiles(tasks.size());
  for (size_t i = 0; i < tasks.size(); ++i) {
    const CellBox box(tasks[i].header);
    const DevicePlanes planes = allocate_planes(gpu.scratchpad(), tasks[i].header, box);
    cells.host[i] = cell_pass(tasks[i], box, planes);
    pixels.host[i] = pixel_pass(tasks[i], box, planes);
    cell_tiles[i] = divide_up(box.count(), CellPass::kTileCells);
    pixel_tiles[i] = divide_up(pixels.host[i].pixels, PixelPass::kTilePixels);
  }
  // Both are staged before either launch, so that all goes up in one transfer.
  const TileMap cell_map(gpu, cell_tiles);
  const TileMap pixel_map(gpu, pixel_tiles);
  launch_pass(gpu, cells.device, cell_map);
  launch_pass(gpu, pixels.device, pixel_map);
}

}  // namespace stoker::kernels::jpeg
