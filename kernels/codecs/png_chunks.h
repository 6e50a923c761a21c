#pragma once

#include <stoker/kernels/codecs/image.h>

#include <vector>

namespace stoker::kernels {

/// What a walk over the chunks of a PNG file shows, with nothing decompressed.
struct PngOutline {
  ImageHeader header;
  bool has_end = false;  ///< Whether the end chunk is there.
};

/// Throws DataError if the file stops inside its pixel data, or its size is not supported.
PngOutline read_png_outline(Bytes file);

/// Throws DataError if a chunk that the pixels depend on does not match its checksum.
/// Returns the contents of the first run of data chunks.
std::vector<Bytes> verified_png_data(Bytes file);

/// The message for a PNG file that stops too soon.
inline constexpr const char* kTruncatedPng =
    "the PNG file is truncated: it ends before its image does; fetch it again or remove it";

}  // namespace stoker::kernels
