#include <stoker/kernels/jpeg/window.h>

#include <stoker/kernels/jpeg/colour.h>
#include <stoker/kernels/jpeg/planes.h>

#include <algorithm>

namespace stoker::kernels::jpeg {
namespace {

// A strip's samples stay in the second-level cache until they are converted. Smaller strips would
// leave lanes idle more often, at their ends.
constexpr int kStripBytes = 192 << 10;

// One axis of the image that is made.
struct Axis {
  int extent;  // In pixels, as are the others.
  int unit;
  int chroma_unit;

  bool is_halved() const { return chroma_unit < unit; }

  // The units that hold pixels `first` to `end`, and the chroma that they interpolate.
  std::pair<int, int> units_for(int64_t first, int64_t end, bool has_chroma) const {
    const int margin = has_chroma && is_halved() ? 1 : 0;
    return {std::max<int64_t>(first - margin, 0) / unit,
            (std::min<int64_t>(end + margin, extent) - 1) / unit + 1};
  }
};

// Rows, then columns. When libjpeg reduces, it reduces 4:2:0 chroma less instead of upsampling it,
// and at an eighth it repeats 4:2:2 chroma.
std::pair<Axis, Axis> axes_of(const Scan& scan, int reduction) {
  const Sampling sampling = scan.sampling;
  const int block = 8 / reduction;
  const int chroma = reduction > 1 ? block * sampling.down : block;
  return {{(scan.height - 1) / reduction + 1, block * sampling.down, chroma},
          {(scan.width - 1) / reduction + 1, block * sampling.across,
           block == 1 ? sampling.across : chroma}};
}

class WindowDecoder {
 public:
  WindowDecoder(Scratchpad& scratch, const Scan& scan, const ImageWindow& window,
                PixelFormat format, uint8_t* out, int reduction)
      : scan_(scan),
        window_(window),
        format_(format),
        out_(out),
        components_(format == PixelFormat::Gray ? 1 : scan.sampling.components) {
    std::tie(down_, across_) = axes_of(scan, reduction);
    std::tie(box_.top, box_.bottom) = down_.units_for(window.top, window.bottom(), components_ > 1);
    std::tie(box_.left, box_.right) =
        across_.units_for(window.left, window.right(), components_ > 1);
    const int per_cell = scan.sampling.units_per_cell();
    const int first_unit = box_.left / per_cell * per_cell;
    const int units = ((box_.right - 1) / per_cell + 1) * per_cell - first_unit;
    left_ = first_unit * across_.unit;

    const int rows = box_.bottom - box_.top;
    const int unit_bytes = down_.unit * across_.unit + 2 * down_.chroma_unit * across_.chroma_unit;
    const int most_rows = std::max(1, kStripBytes / (units * unit_bytes));
    strip_rows_ = (rows - 1) / ((rows - 1) / most_rows + 1) + 1;
    for (int c = 0; c < components_; ++c) {
      // The gap after a row takes the neighbours of its last sample and of the next row's first.
      const ptrdiff_t stride = units * (c == 0 ? across_.unit : across_.chroma_unit) + kColourSlack;
      const ptrdiff_t size = (strip_rows_ * plane_rows_per_unit(c) + 1) * stride;
      uint8_t* memory = scratch.allocate<uint8_t>(size + 2 * kColourSlack).data();
      planes_[c] = {.data = memory + kColourSlack + stride,
                    .stride = stride,
                    .block = c == 0 ? BlockSize{8 / reduction, 8 / reduction}
                                    : BlockSize{down_.chroma_unit, across_.chroma_unit}};
    }
    sums_ = scratch.allocate<int16_t>(chroma_sums_size(static_cast<int>(window.width))).data();
    rgb_row_ = scratch.allocate<uint8_t>(3 * window.width);
  }

  bool decode(Scratchpad& scratch, Index index) {
    if (across_.is_halved() && across_.extent < kLeastInterpolatedWidth) {
      return false;
    }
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
      const int64_t end = is_last ? window_.bottom() : strip.bottom * down_.unit - 1;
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
    return component == 0 ? down_.unit : down_.chroma_unit;
  }

  void repeat_chroma_edges(const UnitBox& strip) {
    if (!across_.is_halved()) {
      return;
    }
    const int last = (across_.extent - 1 - left_) / 2;
    for (int c = 1; c < components_; ++c) {
      for (int y = 0; y < (strip.bottom - strip.top) * down_.chroma_unit; ++y) {
        uint8_t* row = planes_[c].row(y);
        if (window_.left == 0) {
          row[-1] = row[0];
        }
        if (window_.right() == across_.extent) {
          row[last + 1] = row[last];
        }
      }
    }
  }

  void write_row(int y, int strip_top) {
    const int64_t row_bytes = window_.width * channel_count(format_);
    uint8_t* out = out_ + (y - window_.top) * row_bytes;
    const uint8_t* luma = planes_[0].row(y - strip_top * down_.unit) + (window_.left - left_);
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
    const int64_t column = (window_.left - left_) / (across_.is_halved() ? 2 : 1);
    const auto chroma_at = [&](int chroma_row) {
      const int row_in_strip = chroma_row - strip_top * down_.chroma_unit;
      return std::array<const uint8_t*, 2>{planes_[1].row(row_in_strip) + column,
                                           planes_[2].row(row_in_strip) + column};
    };
    if (!across_.is_halved()) {
      const auto [blue, red] = chroma_at(y);
      convert_row(row, blue, red);
      return;
    }
    const bool is_halved_down = down_.is_halved();
    const int near = is_halved_down ? y / 2 : y;
    const int far =
        is_halved_down ? std::clamp(near + (y % 2 == 1 ? 1 : -1), 0, (down_.extent - 1) / 2) : y;
    convert_row(row, {.near = chroma_at(near),
                      .far = chroma_at(far),
                      .is_halved_down = is_halved_down,
                      .starts_odd = window_.left % 2 == 1,
                      .sums = sums_});
  }

  const Scan& scan_;
  ImageWindow window_;
  PixelFormat format_;
  uint8_t* out_;
  int components_;
  Axis down_{};
  Axis across_{};
  UnitBox box_;
  int left_ = 0;        // The image's column at which the planes start.
  int strip_rows_ = 0;  // In units.
  std::array<Plane, 3> planes_;
  int16_t* sums_ = nullptr;
  std::span<uint8_t> rgb_row_;
};

}  // namespace

bool decode_window(Scratchpad& scratch, const Scan& scan, Index index, const ImageWindow& window,
                   PixelFormat format, uint8_t* out, int reduction) {
  Scratchpad::Scope scope(scratch);
  return WindowDecoder(scratch, scan, window, format, out, reduction).decode(scratch, index);
}

}  // namespace stoker::kernels::jpeg
