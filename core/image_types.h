#pragma once

#include <stoker/core/enum_names.h>

namespace stoker {

/// A resampling filter. The numbers are DALI's, since a filter can be chosen per sample.
enum class Interp { Nearest, Linear, Cubic, Lanczos3, Triangular, Gaussian };

/// A colour space. `Any` keeps the channels that the file has.
enum class ImageType { Rgb, Bgr, Gray, YCbCr, Any };

inline std::span<const EnumName> enum_names(Interp /*unused*/) {
  static constexpr EnumName kNames[] = {
      {Interp::Nearest, "nearest"},       {Interp::Linear, "linear"},
      {Interp::Cubic, "cubic"},           {Interp::Lanczos3, "lanczos3"},
      {Interp::Triangular, "triangular"}, {Interp::Gaussian, "gaussian"},
  };
  return kNames;
}

inline std::span<const EnumName> enum_names(ImageType /*unused*/) {
  static constexpr EnumName kNames[] = {
      {ImageType::Rgb, "rgb"},     {ImageType::Bgr, "bgr"}, {ImageType::Gray, "gray"},
      {ImageType::YCbCr, "ycbcr"}, {ImageType::Any, "any"},
  };
  return kNames;
}

}  // namespace stoker
