#pragma once

#include <gtest/gtest.h>
#include <stoker/core/error.h>
#include <stoker/kernels/codecs/image.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

namespace stoker::kernels {

using Data = std::vector<uint8_t>;

/// A number from `low` to `high`, both included.
inline int between(std::mt19937& random, int64_t low, int64_t high) {
  return static_cast<int>(low + static_cast<int64_t>(random()) % (high - low + 1));
}

/// A non-empty window, often tiny and often against an edge.
inline ImageWindow random_window(std::mt19937& random, int64_t height, int64_t width) {
  const auto span = [&](int64_t extent) {
    const int size = between(random, 1, random() % 3 == 0 ? std::min<int64_t>(extent, 3) : extent);
    const int64_t start = between(random, -2, extent - size + 2);
    return std::pair{std::clamp<int64_t>(start, 0, extent - size), size};
  };
  const auto [top, rows] = span(height);
  const auto [left, columns] = span(width);
  return {.top = top, .left = left, .height = rows, .width = columns};
}

/// A window of a dense image.
inline Data cropped(const Data& image, int64_t width, int channels, ImageWindow window) {
  Data result;
  for (int64_t y = window.top; y < window.bottom(); ++y) {
    const auto row = image.begin() + (y * width + window.left) * channels;
    result.insert(result.end(), row, row + window.width * channels);
  }
  return result;
}

/// Decodes a window, and checks that nothing is written after it.
inline Data decode(const Data& file, ImageWindow window, PixelFormat format = PixelFormat::Rgb,
                   int reduction = 1) {
  static CpuContext cpu;
  const ImageHeader header = read_image_header(file);
  const Data guard(64, 0xA5);
  Data out(window.height * window.width * channel_count(format) + guard.size(), guard[0]);
  decode_image(cpu, {.file = file,
                     .header = header,
                     .window = window,
                     .format = format,
                     .reduction = reduction,
                     .out = out.data()});
  EXPECT_EQ(Data(out.end() - std::ssize(guard), out.end()), guard);
  out.resize(out.size() - guard.size());
  return out;
}

inline Data decode(const Data& file, PixelFormat format = PixelFormat::Rgb) {
  const ImageHeader header = read_image_header(file);
  return decode(file, {.height = header.height(), .width = header.width()}, format);
}

/// The message of the DataError that `function` throws, or "" if it returns.
template <class Function>
std::string data_error(Function function) {
  try {
    function();
  } catch (const DataError& error) {
    return error.what();
  }
  return "";
}

/// Whether decoding only the first pixel is refused with a message that has `cause` in it.
inline ::testing::AssertionResult is_refused(const Data& file, std::string_view cause) {
  const std::string message = data_error([&] { decode(file, {.height = 1, .width = 1}); });
  if (message.find(cause) != std::string::npos) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "the error is \"" << message << '"';
}

}  // namespace stoker::kernels
