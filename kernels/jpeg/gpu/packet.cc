#include <stoker/kernels/jpeg/gpu/packet.h>

#include <stoker/core/rounding.h>
#include <stoker/kernels/codecs/image.h>

#include <algorithm>
#include <cstring>

namespace stoker::kernels::jpeg {
namespace {

// Eight bytes for a coefficient allow for stuffing and for restart markers.
constexpr size_t kMostCellBytes = size_t{8} * 64 * kMaxCellBlocks;

// The units that hold pixels `first` to `end` of an axis, and `margin` more on each side.
std::pair<int, int> units_for(int64_t first, int64_t end, int margin, int extent, int unit) {
  return {std::max<int64_t>(first - margin, 0) / unit,
          divide_up(std::min<int64_t>(end + margin, extent), unit)};
}

bool is_inside(int64_t first, int64_t count, int extent) {
  return extent > 0 && extent <= UINT16_MAX && first >= 0 && count > 0 && count <= extent - first;
}

void write_tables(const Scan& scan, uint8_t* packet) {
  PacketTables tables{};
  const auto copy = [](const HuffmanSpec& spec, PacketTables::Code& code) {
    std::ranges::copy(spec.bytes.first(code.counts.size()), code.counts.begin());
    std::ranges::copy(spec.bytes.subspan(code.counts.size()), code.symbols.begin());
  };
  for (int c = 0; c < scan.sampling.components; ++c) {
    tables.quantizers[c] = scan.components[c].quantizers;
    copy(scan.components[c].dc, tables.codes[2 * c]);
    copy(scan.components[c].ac, tables.codes[2 * c + 1]);
  }
  std::memcpy(packet, &tables, sizeof(tables));
}

}  // namespace

bool PacketHeader::is_supported() const {
  const auto [components, across, down] = sampling;
  const bool is_whole = (components == 1 || components == 3) && across == 1 && down == 1;
  const bool is_halved = components == 3 && across == 2 && (down == 1 || down == 2);
  return (is_whole || is_halved) && restart_interval >= 0 &&
         (format == PixelFormat::Rgb || format == PixelFormat::Bgr ||
          format == PixelFormat::Gray) &&
         is_inside(window.top, window.height, image_height) &&
         is_inside(window.left, window.width, image_width) &&
         int64_t{image_height} * image_width <= kMaxImagePixels;
}

CellBox::CellBox(const PacketHeader& header) {
  const Sampling& sampling = header.sampling;
  const ImageWindow& window = header.window;
  const bool has_chroma = header.planes() > 1;
  const auto [first_row, end_row] =
      units_for(window.top, window.bottom(), has_chroma ? sampling.down - 1 : 0,
                header.image_height, sampling.unit_height());
  const auto [first_unit, end_unit] =
      units_for(window.left, window.right(), has_chroma ? sampling.across - 1 : 0,
                header.image_width, sampling.unit_width());
  top = first_row;
  rows = end_row - first_row;
  left = first_unit / sampling.units_per_cell();
  units = end_unit - left * sampling.units_per_cell();
  columns = (units - 1) / sampling.units_per_cell() + 1;
}

std::optional<PacketWriter> PacketWriter::plan(const Scan& scan, Index index,
                                               const ImageWindow& window, PixelFormat format) {
  const PacketHeader header{.image_height = scan.height,
                            .image_width = scan.width,
                            .sampling = scan.sampling,
                            .restart_interval = scan.restart_interval,
                            .format = format,
                            .window = window};
  if (!header.is_supported() || std::ssize(index) != scan.cell_count()) {
    return std::nullopt;
  }
  PacketWriter writer(scan, index, header);
  int64_t coded = 0;
  for (int row = 0; row < writer.box_.rows; ++row) {
    const Bytes bytes = writer.bytes_of(row);
    coded += std::ssize(bytes);
    // Two rows share one byte at most.
    if (bytes.empty() || coded > std::ssize(scan.file) + row) {
      return std::nullopt;
    }
  }
  writer.size_ = round_up(writer.box_.coded_offset() + coded, kPacketAlignment);
  return writer;
}

void PacketWriter::write(uint8_t* packet) const {
  write_tables(scan_, packet);
  uint8_t* next_entry = packet + sizeof(PacketTables);
  uint8_t* next_byte = packet + box_.coded_offset();
  for (int row = 0; row < box_.rows; ++row) {
    const Bytes bytes = bytes_of(row);
    const auto shift =
        static_cast<uint32_t>(8 * ((next_byte - packet) - (bytes.data() - scan_.file.data())));
    for (IndexEntry entry : entries_of(row)) {
      entry.set_position(entry.position() + shift);
      std::memcpy(next_entry, &entry, sizeof(entry));
      next_entry += sizeof(entry);
    }
    next_byte = std::ranges::copy(bytes, next_byte).out;
  }
  std::fill(next_byte, packet + size_, 0);
}

Index PacketWriter::entries_of(int row) const {
  return index_.subspan((box_.top + row) * scan_.cell_columns() + box_.left, box_.columns);
}

Bytes PacketWriter::bytes_of(int row) const {
  const Index entries = entries_of(row);
  const size_t next = entries.data() + entries.size() - index_.data();
  const size_t begin = entries.front().position() / 8;
  const size_t end = std::min(
      scan_.file.size(), next < index_.size() ? index_[next].position() / 8 + 1
                                              : entries.back().position() / 8 + kMostCellBytes);
  return begin < end ? scan_.file.subspan(begin, end - begin) : Bytes();
}

}  // namespace stoker::kernels::jpeg
