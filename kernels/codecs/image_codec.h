#pragma once

#include <stoker/kernels/codecs/image.h>

namespace stoker::kernels {

/// The two functions that an image format provides. Both throw DataError.
struct ImageCodec {
  /// As read_image_header.
  ImageHeader (*read_header)(Bytes file);

  /// As decode_image, but the window is in stored coordinates and is not empty, the orientation is
  /// ignored, and the caller rewinds the scratchpad.
  void (*decode)(CpuContext& cpu, const DecodeTask& task);
};

/// Baseline, progressive and arithmetic JPEG with 8-bit samples. Ordinary baseline files go to the
/// decoder in `kernels/jpeg/`, and the rest to libjpeg-turbo.
extern const ImageCodec kJpegCodec;

/// PNG through libpng. 16-bit samples keep their high byte; gamma and transparency are not applied.
extern const ImageCodec kPngCodec;

/// The codec for the format that `file` begins with. Throws a DataError that says what the file
/// seems to be if there is none.
const ImageCodec& find_image_codec(Bytes file);

/// Throws DataError unless both sides are from 1 to `max_side` and the area is within its limit.
void check_declared_size(const ImageHeader& header, int64_t max_side);

}  // namespace stoker::kernels
