#pragma once

#include <cstddef>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#endif

namespace stoker {

#if defined(__SANITIZE_ADDRESS__)
#define STOKER_ASAN 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define STOKER_ASAN 1
#endif
#endif

// AddressSanitizer cannot see inside a pool or a scratchpad unless it is told what is in use.
#ifdef STOKER_ASAN
inline constexpr bool kAddressSanitizer = true;
inline void poison(const void* start, size_t bytes) { __asan_poison_memory_region(start, bytes); }
inline void unpoison(const void* start, size_t bytes) {
  __asan_unpoison_memory_region(start, bytes);
}
#else
inline constexpr bool kAddressSanitizer = false;
inline void poison(const void* /*start*/, size_t /*bytes*/) {}
inline void unpoison(const void* /*start*/, size_t /*bytes*/) {}
#endif

}  // namespace stoker
