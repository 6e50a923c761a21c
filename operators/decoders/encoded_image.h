#pragma once

#include <stoker/core/image_types.h>
#include <stoker/kernels/codecs/image.h>
#include <stoker/pipeline/schema.h>

namespace stoker::operators {

/// Nothing if the file decides.
inline std::optional<kernels::PixelFormat> pixel_format(ImageType type) {
  switch (type) {
    case ImageType::Rgb:
      return kernels::PixelFormat::Rgb;
    case ImageType::Bgr:
      return kernels::PixelFormat::Bgr;
    case ImageType::Gray:
      return kernels::PixelFormat::Gray;
    case ImageType::YCbCr:
      return kernels::PixelFormat::YCbCr;
    case ImageType::Any:
      break;
  }
  return std::nullopt;
}

/// A base for operators whose first input is the bytes of an image file.
struct EncodedImageArguments {
  bool adjust_orientation = true;

  template <class Op>
  static void describe_encoded(Schema<Op>& schema) {
    schema
        .input("encoded",
               "The bytes of a JPEG, PNG, WebP, TIFF, GIF, BMP or PNM file, or of an AVIF or JPEG "
               "2000 file if the build has those. The format is told by content.")
        .arg("adjust_orientation", &EncodedImageArguments::adjust_orientation,
             "Turn the image upright, as its EXIF tag says. Sizes and positions then refer to the "
             "upright image.");
  }

  /// Throws unless `encoded` is a list of bytes.
  static void check_encoded(const TensorSpec& encoded) {
    require(encoded.dtype == DType::UInt8 && encoded.rank() == 1,
            "expected the bytes of an image file, as uint8 with one axis, but got ", encoded.dtype,
            " with ", encoded.rank(), " axes");
  }

  /// This sample's header, with no orientation unless it is to be adjusted. Throws `DataError`.
  kernels::ImageHeader read_header(Sample& sample) const {
    kernels::ImageHeader header = kernels::read_image_header(sample.input(0).values<uint8_t>());
    if (!adjust_orientation) {
      header.orientation = {};
    }
    return header;
  }
};

}  // namespace stoker::operators
