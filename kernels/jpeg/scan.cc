#include <stoker/kernels/jpeg/scan.h>

#include <numeric>

namespace stoker::kernels::jpeg {
namespace {

// The index counts bits in 32.
constexpr size_t kMaxFileBytes = size_t{1} << 28;

enum Marker : uint8_t {
  BaselineFrame = 0xC0,
  ExtendedFrame = 0xC1,
  HuffmanTables = 0xC4,
  StartOfScan = 0xDA,
  QuantizerTables = 0xDB,
  RestartInterval = 0xDD,
  AdobeSegment = 0xEE,
  Comment = 0xFE,
};

// Each function takes a segment's payload, and returns false to leave the file to libjpeg.
class HeaderReader {
 public:
  bool read(uint8_t marker, Bytes payload) {
    switch (marker) {
      case BaselineFrame:
      case ExtendedFrame:
        return read_frame(payload);
      case HuffmanTables:
        return read_huffman_tables(payload);
      case QuantizerTables:
        return read_quantizers(payload);
      case RestartInterval:
        scan_.restart_interval = payload.size() == 2 ? static_cast<int>(read_unsigned(payload)) : 0;
        return payload.size() == 2;
      case AdobeSegment:
        denies_ycbcr_ |= payload.size() >= 12 && matches(payload, "Adobe") && payload[11] != 1;
        return true;
      default:
        return marker == Comment || (marker & 0xF0) == 0xE0;
    }
  }

  std::optional<Scan> finish(Bytes payload) {
    const size_t count = frame_components_.size() / 3;
    constexpr std::string_view kAllCoefficients("\x00\x3F\x00", 3);
    if (count == 0 || (count == 3 && denies_ycbcr_) || payload.size() != 4 + 2 * count ||
        payload[0] != count || !matches(payload, kAllCoefficients, 1 + 2 * count)) {
      return std::nullopt;
    }
    for (size_t c = 0; c < count; ++c) {
      const Bytes declared = frame_components_.subspan(3 * c, 3);
      const int dc = payload[2 + 2 * c] >> 4;
      const int ac = payload[2 + 2 * c] & 15;
      if (payload[1 + 2 * c] != declared[0] || declared[2] > 3 || dc > 3 || ac > 3) {
        return std::nullopt;
      }
      Component& component = scan_.components[c];
      component.dc = {.bytes = codes_[dc], .is_dc = true};
      component.ac = {.bytes = codes_[4 + ac]};
      const Bytes quantizers = quantizers_[declared[2]];
      if (quantizers.empty() || !component.dc.is_valid() || !component.ac.is_valid()) {
        return std::nullopt;
      }
      const size_t size = quantizers.size() / 64;
      for (size_t k = 0; k < 64; ++k) {
        component.quantizers[k] = read_unsigned(quantizers.subspan(k * size, size));
      }
    }
    return scan_;
  }

 private:
  bool read_frame(Bytes payload) {
    if (!frame_components_.empty() || payload.size() < 9 || payload[0] != 8 ||
        payload.size() != 6 + size_t{3} * payload[5]) {
      return false;
    }
    scan_.height = static_cast<int>(read_unsigned(payload.subspan(1, 2)));
    scan_.width = static_cast<int>(read_unsigned(payload.subspan(3, 2)));
    frame_components_ = payload.subspan(6);
    return scan_.height > 0 && scan_.width > 0 && (payload[5] == 1 || read_colour_sampling());
  }

  // The factors of a lone component do not matter.
  bool read_colour_sampling() {
    const Bytes parts = frame_components_;
    if (parts.size() != 9 || parts[4] != 0x11 || parts[7] != 0x11) {
      return false;
    }
    scan_.sampling = {.components = 3, .across = parts[1] >> 4, .down = parts[1] & 15};
    denies_ycbcr_ |= parts[0] == 'R' && parts[3] == 'G' && parts[6] == 'B';
    const bool are_distinct = parts[0] != parts[3] && parts[0] != parts[6] && parts[3] != parts[6];
    const bool is_interpolated =
        (parts[1] == 0x21 || parts[1] == 0x22) && scan_.width >= kLeastInterpolatedWidth;
    return are_distinct && (parts[1] == 0x11 || is_interpolated);
  }

  bool read_huffman_tables(Bytes payload) {
    while (payload.size() > 16) {
      const int name = payload[0];
      const size_t count = std::accumulate(payload.begin() + 1, payload.begin() + 17, size_t{0});
      if ((name & ~0x13) != 0 || count > 256 || payload.size() < 17 + count) {
        return false;
      }
      codes_[(name >> 2) | (name & 3)] = payload.subspan(1, 16 + count);
      payload = payload.subspan(17 + count);
    }
    return payload.empty();
  }

  bool read_quantizers(Bytes payload) {
    while (!payload.empty()) {
      const int name = payload[0];
      const size_t size = name < 16 ? 64 : 128;
      if ((name & ~0x13) != 0 || payload.size() <= size) {
        return false;
      }
      quantizers_[name & 3] = payload.subspan(1, size);
      payload = payload.subspan(1 + size);
    }
    return true;
  }

  Scan scan_;
  Bytes frame_components_;      // Of each: its name, sampling factors and table of quantizers.
  std::array<Bytes, 8> codes_;  // Four for DC, then four for AC.
  std::array<Bytes, 4> quantizers_;
  bool denies_ycbcr_ = false;
};

}  // namespace

std::optional<Scan> read_scan(Bytes file) {
  if (file.size() >= kMaxFileBytes || !matches(file, "\xFF\xD8")) {
    return std::nullopt;
  }
  HeaderReader reader;
  for (size_t offset = 2; offset + 4 <= file.size() && file[offset] == 0xFF;) {
    const uint8_t marker = file[offset + 1];
    if (marker == 0xFF) {
      ++offset;
      continue;
    }
    const size_t length = read_unsigned(file.subspan(offset + 2, 2));
    if (length < 2 || offset + 2 + length > file.size()) {
      break;
    }
    const Bytes payload = file.subspan(offset + 4, length - 2);
    offset += 2 + length;
    if (marker == StartOfScan) {
      std::optional<Scan> scan = reader.finish(payload);
      if (scan) {
        scan->file = file;
        scan->offset = static_cast<uint32_t>(offset);
      }
      return scan;
    }
    if (!reader.read(marker, payload)) {
      break;
    }
  }
  return std::nullopt;
}

}  // namespace stoker::kernels::jpeg
