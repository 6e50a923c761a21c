#pragma once

#include <stoker/core/text.h>

namespace stoker::testing {

/// A .npy file of version 1.0, whose `size` bytes of elements count up from 0.
inline std::string npy_bytes(std::string_view descr, bool is_fortran, std::string_view shape,
                             int size) {
  const std::string header = concat("{'descr': '", descr, "', 'fortran_order': ", is_fortran,
                                    ", 'shape': ", shape, ", }\n");
  std::string file = concat("\x93NUMPY\1", '\0', static_cast<char>(header.size()), '\0', header);
  for (int byte = 0; byte < size; ++byte) {
    file += static_cast<char>(byte);
  }
  return file;
}

}  // namespace stoker::testing
