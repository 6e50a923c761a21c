#pragma once

#include <stoker/kernels/codecs/image.h>

#include <span>

struct inflate_state;  // NOLINT(readability-identifier-naming): ISA-L's.

namespace stoker::kernels {

/// Gives a PNG file piece by piece, with its pixel data no longer compressed. libpng inflates only
/// with zlib, which takes more than twice as long as ISA-L does here. The chunks' checksums are
/// zero.
class PngInflater {
 public:
  /// `data` has the contents of the file's data chunks. Both must outlive it, as must `scratch`.
  PngInflater(Bytes file, std::span<const Bytes> data, Scratchpad& scratch);

  /// Valid until the next call. Empty at the end, which comes early if the data is damaged.
  Bytes next();

 private:
  enum class Part : uint8_t { Header, FirstBlock, Block, End };

  /// Fills `out` unless the stream ends, and returns how many bytes it wrote, or -1 for an error.
  int64_t inflate_into(std::span<uint8_t> out);

  Bytes header_;
  std::span<const Bytes> data_;
  inflate_state* state_;
  uint8_t* piece_;
  Part part_ = Part::Header;
};

}  // namespace stoker::kernels
