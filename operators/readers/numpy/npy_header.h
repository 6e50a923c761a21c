#pragma once

#include <stoker/core/dtype.h>
#include <stoker/core/shape.h>

#include <string_view>

// The errors of these are `DataError`s that leave naming the file to the caller.

namespace stoker::operators {

/// What a .npy file says of its array.
struct NpyHeader {
  DType dtype = DType::UInt8;
  Shape shape;
  /// Its byte order is not this machine's.
  bool is_swapped = false;
  bool is_fortran = false;
  /// The number of bytes before the elements.
  int64_t size = 0;

  /// Of the elements as they are stored.
  Strides strides() const;
};

/// The header's size, from a file's first `kAccidentHeadBytes` bytes or all that it has.
int64_t npy_header_size(std::string_view head, int64_t file_size);

/// `head` holds at least the header. Throws unless a file of `file_size` has all the elements.
NpyHeader parse_npy_header(std::string_view head, int64_t file_size);

/// Whether a file that begins with `head` is a zip archive, as a .npz file is.
bool is_npz(std::string_view head);

}  // namespace stoker::operators
