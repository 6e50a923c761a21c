#include <stoker/kernels/jpeg/window.h>

#include <stoker/kernels/jpeg/colour.h>
#include <stoker/kernels/jpeg/planes.h>

#include <algorithm>

namespace stoker::kernels::jpeg {
namespace {

// A strip's samples stay in the second-level cache until they are converted. Smaller strips would
// leave lanes idle more often, at their ends.
constexpr int kStripBytes = 192 << 10;

// The units that hold pixels `first` to `end` of an axis, and the chroma that they interpolate.
std::pair<int, int> units_for(int64_t first, int64_t end, int extent, int factor, bool has_chroma) {
  const int margin = has_chroma ? factor - 1 : 0;
  return {std::max<int64_t>(first - margin, 0) / (8 * factor),
          (std::min<int64_t>(end + margin, extent) - 1) / (8 * factor) + 1};
}

class WindowDecoder {
 public:
  WindowDecoder(Scratchpad& scratch, const Scan& scan, const ImageWindow& window,
                PixelFormat format, uint8_t* out)
      : scan_(scan),
        sampling_(scan.sampling),
        window_(window),
        format_(format),
        out_(out),
        components_(format == PixelFormat::Gray ? 1 : sampling_.components) {
    std::tie(box_.top, box_.bottom) =
        units_for(window.top, window.bottom(), scan.height, sampling_.down, components_ > 1);
    std::tie(box_.left, box_.right) =
        units_for(window.left, window.right(), scan.width, sampling_.across, components_ > 1);
    const int per_cell = sampling_.units_per_cell();
    const int cells = (box_.right - 1) / per_cell + 1 - box_.left / per_cell;
    left_ = box_.left / per_cell * kCellWidth;

    const int rows = box_.bottom - box_.top;
    const int most_rows = std::max(1, kStripBytes / (cells * per_cell * sampling_.blocks() * 64));
    strip_rows_ = (rows - 1) / ((rows - 1) / most_rows + 1) + 1;
    for (int c = 0; c < components_; ++c) {
      // The gap after a row takes the neighbours of its last sample and of the next row's first.
      const ptrdiff_t stride = cells * kCellWidth / (c == 0 ? 1 : sampling_.across) + kColourSlack;
      const ptrdiff_t size = (strip_rows_ * plane_rows_per_unit(c) + 1) * stride;
      uint8_t* memory = scratch.allocate<uint8_t>(size + 2 * kColourSlack).data();
      planes_[c] = {.data = memory + kColourSlack + stride, .stride = stride};
    }
    sums_ = scratch.allocate<int16_t>(chroma_sums_size(static_cast<int>(window.width))).data();
    rgb_row_ = scratch.allocate<uint8_t>(3 * window.width);
  }

  bool decode(Scratchpad& scratch, Index index) {
    PlaneDecoder decoder(scratch, scan_, index, components_);
    int64_t y = window_.top;
    UnitBox strip = box_;
    for (; strip.top < box_.bottom; strip.top = strip.bottom) {
      strip.bottom = std::min(strip.top + strip_rows_, box_.bottom);
      if (!decoder.decode(strip, planes_)) {
        return false;
      }
      repeat_chroma_edges(strip);
      // A strip's last row may need chroma from the next, so it waits above that strip's planes.
      const bool is_last = strip.bottom == box_.bottom;
      const int64_t end = is_last ? window_.bottom() : strip.bottom * sampling_.unit_height() - 1;
      for (; y < end; ++y) {
        write_row(static_cast<int>(y), strip.top);
      }
      for (int c = 0; c < components_ && !is_last; ++c) {
        const Plane plane = planes_[c];
        std::copy_n(plane.row(strip_rows_ * plane_rows_per_unit(c) - 1) - 1, plane.stride,
                    plane.row(-1) - 1);
      }
    }
    return true;
  }

 private:
  int plane_rows_per_unit(int component) const {
    return component == 0 ? sampling_.unit_height() : 8;
  }

  void repeat_chroma_edges(const UnitBox& strip) {
    if (sampling_.across == 1) {
      return;
    }
    const int last = (scan_.width - 1 - left_) / 2;
    for (int c = 1; c < components_; ++c) {
      for (int y = 0; y < (strip.bottom - strip.top) * 8; ++y) {
        uint8_t* row = planes_[c].row(y);
        if (window_.left == 0) {
          row[-1] = row[0];
        }
        if (window_.right() == scan_.width) {
          row[last + 1] = row[last];
        }
      }
    }
  }

  void write_row(int y, int strip_top) {
    const int64_t row_bytes = window_.width * channel_count(format_);
    uint8_t* out = out_ + (y - window_.top) * row_bytes;
    const uint8_t* luma =
        planes_[0].row(y - strip_top * sampling_.unit_height()) + (window_.left - left_);
    if (components_ == 1 && format_ != PixelFormat::YCbCr) {
      convert_pixels(luma, PixelFormat::Gray, out, format_, window_.width);
      return;
    }

    const bool is_direct = format_ != PixelFormat::YCbCr;
    const ColourRow row{
        .luma = luma,
        .width = static_cast<int>(window_.width),
        .is_bgr = format_ == PixelFormat::Bgr,
        .out = is_direct ? out : rgb_row_.data(),
        .out_end = is_direct ? out_ + window_.height * row_bytes : rgb_row_.data() + row_bytes};
    if (components_ == 1) {
      convert_pixels(luma, PixelFormat::Gray, row.out, PixelFormat::Rgb, window_.width);
    } else {
      convert_colour(row, y, strip_top);
    }
    if (!is_direct) {
      convert_pixels(row.out, PixelFormat::Rgb, out, format_, window_.width);
    }
  }

  void convert_colour(const ColourRow& row, int y, int strip_top) const {
    const int64_t column = (window_.left - left_) >> (sampling_.across - 1);
    const auto chroma_at = [&](int chroma_row) {
      return std::array<const uint8_t*, 2>{planes_[1].row(chroma_row - strip_top * 8) + column,
                                           planes_[2].row(chroma_row - strip_top * 8) + column};
    };
    if (sampling_.across == 1) {
      const auto [blue, red] = chroma_at(y);
      convert_row(row, blue, red);
      return;
    }
    const bool is_halved_down = sampling_.down == 2;
    const int near = is_halved_down ? y / 2 : y;
    const int far =
        is_halved_down ? std::clamp(near + (y % 2 == 1 ? 1 : -1), 0, (scan_.height - 1) / 2) : y;
    convert_row(row, {.near = chroma_at(near),
                      .far = chroma_at(far),
                      .is_halved_down = is_halved_down,
                      .starts_odd = window_.left % 2 == 1,
                      .sums = sums_});
  }

  const Scan& scan_;
  Sampling sampling_;
  ImageWindow window_;
  PixelFormat format_;
  uint8_t* out_;
  int components_;
  UnitBox box_;
  int left_ = 0;        // The image's column at which the planes start.
  int strip_rows_ = 0;  // In units.
  std::array<Plane, 3> planes_;
  int16_t* sums_ = nullptr;
  std::span<uint8_t> rgb_row_;
};

}  // namespace

bool decode_window(Scratchpad& scratch, const Scan& scan, Index index, const ImageWindow& window,
                   PixelFormat format, uint8_t* out) {
  Scratchpad::Scope scope(scratch);
  return WindowDecoder(scratch, scan, window, format, out).decode(scratch, index);
}

}  // namespace stoker::kernels::jpeg
