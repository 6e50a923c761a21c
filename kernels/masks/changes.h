#pragma once

#include <cstddef>
#include <cstdint>

namespace stoker::kernels {

/// Writes the indices in [`first`, `last`) of the elements whose bytes differ from the previous
/// element's, in order, and returns how many there are. `first` is positive, `element_size` is a
/// power of two up to 8, and `out` has room for `last - first + 1`.
int32_t find_changes(const std::byte* elements, int64_t element_size, int32_t first, int32_t last,
                     int32_t* out);

}  // namespace stoker::kernels
