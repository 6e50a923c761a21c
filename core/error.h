#pragma once

#include <stoker/core/text.h>

#include <exception>
#include <string>
#include <string_view>

namespace stoker {

/// The base of everything Stoker throws. The message is the concatenation of the parts.
class Error : public std::exception {
 public:
  template <class... Parts>
  explicit Error(std::string_view first, const Parts&... rest) : message_(concat(first, rest...)) {}

  const char* what() const noexcept override;

  /// Puts "`context`: " in front of the message.
  void add_context(std::string_view context);

 private:
  std::string message_;
};

/// The program asked for something invalid: a wrong argument, shape, type or order of calls.
class ArgumentError : public Error {
 public:
  using Error::Error;
};

/// One sample's bytes are bad. Other samples are unaffected.
class DataError : public Error {
 public:
  using Error::Error;
};

/// Memory could not be had. The process stays usable.
class OutOfMemoryError : public Error {
 public:
  using Error::Error;
};

/// There is no such GPU, or CUDA reported a failure.
class GpuError : public Error {
 public:
  using Error::Error;
};

/// A fault in Stoker or in an operator's own code, not in what the user gave it.
class InternalError : public Error {
 public:
  using Error::Error;
};

/// Throws `ArgumentError(message...)` unless `condition` holds. Formats only on failure.
template <class... Parts>
void require(bool condition, const Parts&... message) {
  if (!condition) [[unlikely]] {
    throw ArgumentError(message...);
  }
}

}  // namespace stoker
