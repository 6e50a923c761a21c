#pragma once

#include <stoker/c_api.h>
#include <stoker/core/error.h>
#include <stoker/core/function_ref.h>

// What every function of the C API does on its way in and out.

namespace stoker::c_api {

/// Runs `body`, and turns what it throws into a status and this thread's message.
stoker_status guarded(const char* function, FunctionRef<stoker_status()> body) noexcept;

/// What `stoker_last_error` returns.
const char* last_error() noexcept;

/// Throws if `pointer`, the argument `name`, is null.
template <class T>
T* not_null(T* pointer, std::string_view name) {
  require(pointer != nullptr, "'", name, "' is NULL");
  return pointer;
}

/// The caller's `size` bytes, which may be null only if there are none.
std::string_view bytes_at(const void* data, size_t size, std::string_view name);

/// The `struct_size` of the caller's struct. Throws unless a release could have that size.
size_t checked_struct_size(const void* given, size_t first_size, std::string_view name);

/// The size of a struct in version 1. Specialize it for one that grows.
template <class Struct>
inline constexpr size_t kFirstSize = sizeof(Struct);

/// Copies a struct from a caller that may know fewer members, which are then zero, or more, which
/// must be.
void read_struct(const void* given, size_t given_size, void* known, size_t known_size,
                 std::string_view name);

template <class Struct>
Struct read_struct(const Struct* given, std::string_view name) {
  Struct known{};
  read_struct(given, checked_struct_size(given, kFirstSize<Struct>, name), &known, sizeof(known),
              name);
  return known;
}

/// Fills as much as the caller's struct has room for. Members that this release lacks become zero.
void write_struct(const void* known, size_t known_size, void* given, size_t given_size);

template <class Struct>
void write_struct(const Struct& known, Struct* given, std::string_view name) {
  write_struct(&known, sizeof(known), given, checked_struct_size(given, kFirstSize<Struct>, name));
}

}  // namespace stoker::c_api
