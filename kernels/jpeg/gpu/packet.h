#pragma once

#include <stoker/kernels/codecs/pixels.h>
#include <stoker/kernels/jpeg/index.h>

// A *packet* is what a GPU needs of a file to decode one window: `PacketTables`, an `IndexEntry`
// for each of the window's cells, and those cells' coded bytes as the file has them. The entries
// count their bits from the start of the packet.

namespace stoker::kernels::jpeg {

/// A packet's address and size are multiples of this.
inline constexpr int kPacketAlignment = 16;

struct alignas(kPacketAlignment) PacketTables {
  /// The bytes of a `HuffmanSpec`, and then zeros.
  struct Code {
    std::array<uint8_t, 16> counts;
    std::array<uint8_t, 256> symbols;
  };

  std::array<std::array<uint16_t, 64>, 3> quantizers;
  /// Each component's DC code, then its AC code.
  std::array<Code, 6> codes;
};

/// Says what a packet holds. It stays on the host, which checks it, so that no byte of the packet
/// decides where a kernel writes.
struct PacketHeader {
  int32_t image_height = 0;
  int32_t image_width = 0;
  Sampling sampling;
  int32_t restart_interval = 0;
  PixelFormat format = PixelFormat::Rgb;
  ImageWindow window;

  /// Whether the GPU decodes such a window of such an image.
  bool is_supported() const;

  /// How many components the pixels are made from.
  int planes() const { return format == PixelFormat::Gray ? 1 : sampling.components; }
};

/// The cells that hold a window, and the chroma that it interpolates.
struct CellBox {
  /// `header` is supported.
  explicit CellBox(const PacketHeader& header);

  int top = 0;
  int left = 0;
  int rows = 0;
  int columns = 0;
  /// The coding units of a row that must be decoded. The last cell may have more.
  int units = 0;

  int count() const { return rows * columns; }
  /// Where the coded bytes start in a packet.
  int64_t coded_offset() const { return sizeof(PacketTables) + count() * sizeof(IndexEntry); }
};

/// Cuts a packet out of a file. It refers to the scan's file and to the index.
class PacketWriter {
 public:
  /// Nothing if the GPU does not decode this, or if the index plainly belongs to another file.
  static std::optional<PacketWriter> plan(const Scan& scan, Index index, const ImageWindow& window,
                                          PixelFormat format);

  const PacketHeader& header() const { return header_; }
  int64_t size() const { return size_; }

  /// Fills `size()` bytes.
  void write(uint8_t* packet) const;

 private:
  PacketWriter(const Scan& scan, Index index, const PacketHeader& header)
      : scan_(scan), index_(index), header_(header), box_(header) {}

  Index entries_of(int row) const;
  /// Empty if the index is wrong.
  Bytes bytes_of(int row) const;

  Scan scan_;
  Index index_;
  PacketHeader header_;
  CellBox box_;
  int64_t size_ = 0;
};

}  // namespace stoker::kernels::jpeg
