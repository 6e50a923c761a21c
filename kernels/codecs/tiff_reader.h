#pragma once

#include <stoker/kernels/codecs/bytes.h>
#include <tiffio.h>

#include <array>
#include <memory>

namespace stoker::kernels {

/// libtiff on a file in memory, at its first page. It throws instead of printing, and takes any
/// sign of lost pixels as an error.
class TiffReader {
 public:
  /// Throws DataError if the first directory cannot be read.
  explicit TiffReader(Bytes file);
  TiffReader(const TiffReader&) = delete;
  TiffReader& operator=(const TiffReader&) = delete;

  TIFF* get() const { return tiff_.get(); }
  Bytes file() const { return file_; }

  /// A tag of one value, whose type in libtiff is `T`, or else its default or `fallback`.
  template <class T>
  T tag(uint32_t number, T fallback = 0) const {
    TIFFGetFieldDefaulted(get(), number, &fallback);
    return fallback;
  }

  /// Throws DataError if a call to libtiff has not `succeeded`, or has reported damage.
  void check(bool succeeded) const;

 private:
  struct Callbacks;

  Bytes file_;
  uint64_t position_ = 0;
  bool past_end_ = false;
  bool has_lost_tag_ = false;
  std::array<char, 200> message_{};  // The first report of damage.
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

}  // namespace stoker::kernels
