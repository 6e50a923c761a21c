#pragma once

#include <stoker/kernels/codecs/bytes.h>
#include <stoker/kernels/codecs/pixels.h>

namespace stoker::kernels {

/// How to turn a stored image upright: first the flips, then the transposition.
struct Orientation {
  bool flip_rows = false;
  bool flip_columns = false;
  bool transpose = false;

  bool operator==(const Orientation&) const = default;
};

/// What a value of the orientation tag means. Any but 2 to 8 means upright.
Orientation orientation_from_tag(uint32_t tag);

/// The orientation tag of an EXIF block. A missing or damaged tag means upright, as in viewers.
Orientation read_exif_orientation(Bytes exif);

/// The part of a stored image of `height` by `width` that becomes `upright`.
ImageWindow stored_window(Orientation orientation, int64_t height, int64_t width,
                          ImageWindow upright);

/// Turns a dense stored image of `height` by `width` upright. The arrays must not overlap.
void orient(Orientation orientation, const uint8_t* in, int64_t height, int64_t width,
            int pixel_bytes, uint8_t* out);

}  // namespace stoker::kernels
