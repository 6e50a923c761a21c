#pragma once

#include <bit>
#include <cstring>
#include <string_view>

namespace stoker::operators {

static_assert(std::endian::native == std::endian::little);

/// The number stored at `offset`. The caller has checked that `bytes` reach that far.
template <class T>
T little_endian_at(std::string_view bytes, size_t offset) {
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof(T));
  return value;
}

}  // namespace stoker::operators
