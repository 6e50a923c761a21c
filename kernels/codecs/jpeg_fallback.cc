#include <stoker/core/error.h>
#include <stoker/kernels/codecs/jpeg_fallback.h>
#include <stoker/kernels/codecs/jpeg_markers.h>
#include <stoker/kernels/codecs/jpeg_reader.h>

#include <algorithm>

namespace stoker::kernels {
namespace {

// The part of the image that libjpeg works on, which holds the window.
struct Reach {
  // libjpeg is told that the image ends here, so that it leaves every scan early and holds no
  // coefficients further down.
  int64_t height;
  bool all_columns;
  bool reads_to_end;
};

// An interrupted download may leave a file at its full size, ending in zeros. They would decode.
Bytes without_zero_fill(Bytes file, size_t scan_offset) {
  constexpr size_t kLongestPlausibleRun = 16;
  size_t end = file.size();
  while (end > scan_offset && file[end - 1] == 0) {
    --end;
  }
  return file.size() - end > kLongestPlausibleRun ? file.first(end) : file;
}

// Has libjpeg produce the nearest that it can to `wanted`, and returns that.
PixelFormat select_output(jpeg_decompress_struct* info, PixelFormat wanted) {
  if (info->num_components == 4) {
    info->out_color_space = JCS_CMYK;
    return PixelFormat::InvertedCmyk;
  }
  if (wanted == PixelFormat::Gray) {
    info->out_color_space = JCS_GRAYSCALE;
    return wanted;
  }
  info->out_color_space = wanted == PixelFormat::Bgr ? JCS_EXT_BGR : JCS_RGB;
  return wanted == PixelFormat::Bgr ? wanted : PixelFormat::Rgb;
}

// Whether the scans, which have all been read by now, gave every bit of every coefficient.
bool has_all_scans(const jpeg_decompress_struct& info) {
  for (int c = 0; c < info.num_components; ++c) {
    if (info.comp_info[c].quant_table == nullptr) {
      return false;
    }
    if (info.progressive_mode == FALSE) {
      continue;
    }
    if (std::ranges::any_of(info.coef_bits[c], [](int bit) { return bit != 0; })) {
      return false;
    }
  }
  return true;
}

// Narrows libjpeg's rows to about the window's columns, and returns the first one kept.
int64_t crop_columns(jpeg_decompress_struct* info, const ImageWindow& window) {
  // When it reduces, libjpeg may give chroma larger blocks than luma. A crop in version 2.1
  // forgets that, and upsamples only part of each row. Only a factor of 4 leaves any to upsample.
  const bool has_quarters = info->max_h_samp_factor == 4 || info->max_v_samp_factor == 4;
  if (has_quarters && info->scale_denom > 1) {
    return 0;
  }
  // Chroma is interpolated from its neighbours, and libjpeg takes the crop's edges for the image's.
  const int64_t margin = info->max_h_samp_factor > 1 ? 1 : 0;
  // With under two columns of chroma it would switch to another upsampler.
  constexpr int64_t kMinWidth = 8;
  const int64_t right =
      std::min<int64_t>(info->output_width, std::max(window.right() + margin, kMinWidth));
  const int64_t left = std::max<int64_t>(0, std::min(window.left - margin, right - kMinWidth));
  auto first = static_cast<JDIMENSION>(left);
  auto count = static_cast<JDIMENSION>(right - left);
  jpeg_crop_scanline(info, &first, &count);
  return first;
}

// libjpeg-turbo writes an aligned row with non-temporal stores, which send it to main memory just
// before we read it. Avoiding them saves 9% of the time to decode a typical photograph.
bool would_bypass_cache(const uint8_t* row) { return reinterpret_cast<uintptr_t>(row) % 16 == 0; }

// Reads the window's rows, which come next, as `format` and starting at `first_column`.
void read_window(jpeg_decompress_struct* info, const DecodeTask& task, PixelFormat format,
                 int64_t first_column, uint8_t* buffer) {
  const ImageWindow& window = task.window;
  const bool same_rows = format == task.format && info->output_width == window.width;
  const uint8_t* kept = buffer + (window.left - first_column) * channel_count(format);
  for (int64_t y = 0; y < window.height; ++y) {
    uint8_t* out = task.out + y * window.width * channel_count(task.format);
    if (same_rows && !would_bypass_cache(out)) {
      jpeg_read_scanlines(info, &out, 1);
    } else {
      jpeg_read_scanlines(info, &buffer, 1);
      convert_pixels(kept, format, out, task.format, window.width);
    }
  }
}

// Returns false, having written nothing, if the window needs a reach of the whole image.
bool try_decode(Scratchpad& scratch, const DecodeTask& task, const JpegFrame& frame, Reach reach,
                bool has_end) {
  Scratchpad::Scope scope(scratch);
  const Bytes file = has_end ? task.file : without_zero_fill(task.file, frame.scan_offset);
  const std::array height = {static_cast<uint8_t>(reach.height >> 8),
                             static_cast<uint8_t>(reach.height)};
  JpegReader reader(
      {file.first(frame.height_offset), height, file.subspan(frame.height_offset + height.size())},
      scratch);

  PixelFormat format{};
  reader.call([&](jpeg_decompress_struct* info) {
    jpeg_read_header(info, TRUE);
    // libjpeg must have found the frame header that was checked against the limits.
    if (info->image_height != reach.height || info->image_width != frame.header.stored_width) {
      throw DataError("the JPEG file is corrupt: it has two frame headers");
    }
    format = select_output(info, task.format);
    info->dct_method = task.fast_idct ? JDCT_IFAST : JDCT_ISLOW;
    info->scale_num = 1;
    info->scale_denom = task.reduction;
    jpeg_start_decompress(info);
  });

  if (!has_all_scans(reader.info())) {
    if (!has_end || reader.info().progressive_mode == FALSE) {
      throw DataError(kTruncatedJpeg);
    }
    // A progression may leave bits out. libjpeg estimates them from the blocks all around, in a way
    // that depends on where it takes the image's edges to be.
    if (reach.height < frame.header.stored_height || !reach.all_columns) {
      return false;
    }
  }

  uint8_t* buffer =
      scratch.allocate<uint8_t>(frame.header.stored_width * channel_count(format) + 1).data();
  if (would_bypass_cache(buffer)) {
    ++buffer;
  }
  reader.call([&](jpeg_decompress_struct* info) {
    const int64_t first_column = reach.all_columns ? 0 : crop_columns(info, task.window);
    // Skipping is reliable only once, from the first row.
    jpeg_skip_scanlines(info, static_cast<JDIMENSION>(task.window.top));
    read_window(info, task, format, first_column, buffer);
    // With several scans, everything was read before the first row.
    const bool reads_on = reach.reads_to_end && jpeg_has_multiple_scans(info) == FALSE;
    while (reads_on && info->output_scanline < info->output_height) {
      jpeg_read_scanlines(info, &buffer, 1);
    }
  });
  return true;
}

}  // namespace

void decode_with_libjpeg(Scratchpad& scratch, const DecodeTask& task, bool is_known_sound) {
  const JpegFrame frame = read_jpeg_frame(task.file);
  const int64_t full_height = frame.header.stored_height;

  // Without an end marker, only reading to the last row tells whether the file is complete. Even
  // that fails for arithmetic coding, where it is legal for the data to run out.
  const bool has_end = has_end_marker(task.file, frame);
  if (!has_end && frame.arithmetic) {
    throw DataError(kTruncatedJpeg);
  }

  constexpr int64_t kChromaRowsBelow = 2;
  Reach reach = {.height = full_height, .all_columns = false, .reads_to_end = true};
  if (has_end && is_known_sound) {
    reach.height =
        std::min(full_height, (task.window.bottom() + kChromaRowsBelow) * task.reduction);
    reach.reads_to_end = false;
  }
  if (!try_decode(scratch, task, frame, reach, has_end)) {
    reach.height = full_height;
    reach.all_columns = true;
    try_decode(scratch, task, frame, reach, has_end);
  }
}

}  // namespace stoker::kernels
