#pragma once

#include <stoker/kernels/codecs/bytes.h>
#include <stoker/scratchpad/scratchpad.h>

#include <array>
#include <csetjmp>
#include <cstdio>
#include <exception>

// After <cstdio>, which it needs but does not include.
#include <jpeglib.h>

namespace stoker::kernels {

/// The most scans that a JPEG file may have. Encoders write about ten, and each one can cost a pass
/// over the whole image for a few bytes of input.
inline constexpr int kMaxJpegScans = 100;

/// A libjpeg decompressor that throws instead of printing or exiting, takes any sign of lost data
/// as an error, and keeps its pixels and coefficients in a scratchpad.
///
/// Use a new one for each file: libjpeg would let a file inherit the tables of the one before it.
class JpegReader {
 public:
  /// The file is the concatenation of `parts`, which lets a caller replace a few bytes of it.
  JpegReader(const std::array<Bytes, 3>& parts, Scratchpad& scratch);
  ~JpegReader();
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;

  /// Runs `function(jpeg_decompress_struct*)`, the only place where libjpeg may be called. An error
  /// leaves it by longjmp, so it must hold no object with a destructor.
  template <class Function>
  void call(Function function) {
    if (setjmp(on_failure_) != 0) {
      throw_failure();
    }
    function(&info_);
  }

  const jpeg_decompress_struct& info() const { return info_; }

 private:
  struct Callbacks;

  [[noreturn]] void throw_failure();

  std::array<Bytes, 3> parts_;
  size_t next_part_ = 0;
  bool past_end_ = false;
  Scratchpad& scratch_;
  std::exception_ptr allocation_error_;
  std::jmp_buf on_failure_{};
  jpeg_error_mgr errors_{};
  jpeg_source_mgr source_{};
  jpeg_progress_mgr progress_{};
  jpeg_decompress_struct info_{};
};

}  // namespace stoker::kernels
