#pragma once

#include <stoker/kernels/codecs/image.h>

namespace stoker::kernels {

/// What the segments before a JPEG file's first scan declare.
struct JpegFrame {
  ImageHeader header;
  bool arithmetic = false;
  size_t height_offset = 0;  ///< Where the file holds its two bytes of height.
  size_t scan_offset = 0;    ///< Where the coded data of the first scan starts.
};

/// Throws DataError if the segments are cut short, or the frame is of a kind or size not supported.
JpegFrame read_jpeg_frame(Bytes file);

/// Whether the scans are followed by an end marker. Costs nothing if it is the last two bytes.
bool has_end_marker(Bytes file, const JpegFrame& frame);

/// The message for a JPEG file that stops too soon.
inline constexpr const char* kTruncatedJpeg =
    "the JPEG file is truncated: it ends before its image does; fetch it again or remove it";

}  // namespace stoker::kernels
