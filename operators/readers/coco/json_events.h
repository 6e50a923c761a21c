#pragma once

#include <stoker/core/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace stoker::operators {

/// How many objects and arrays may lie inside one another.
constexpr int kMaxJsonDepth = 256;

/// Any JSON value but an object or an array.
struct JsonScalar {
  enum class Kind : uint8_t { Null, Bool, Integer, Real, Text };

  Kind kind = Kind::Null;
  /// For `Bool` and `Integer`.
  int64_t integer = 0;
  /// For `Bool`, `Integer` and `Real`.
  double real = 0;
  /// For `Text`, as which an integer from 2^63 to 2^64 also comes. It lasts for the call.
  std::string_view text;
};

/// Is told of a document's parts in their order.
class JsonHandler {
 public:
  virtual ~JsonHandler() = default;

  /// False passes over the object or array, and its `end`.
  virtual bool begin(bool is_object) = 0;
  virtual void end() = 0;
  virtual void key(std::string_view name) = 0;
  virtual void scalar(const JsonScalar& value) = 0;
};

/// Some bytes that are read a piece at a time.
struct JsonInput {
  /// For messages.
  std::string_view name;
  int64_t size = 0;
  FunctionRef<void(int64_t offset, std::span<std::byte> bytes)> read;
  /// For messages: where they start, if they are only part of a file.
  int64_t first_line = 1;
  int64_t first_byte = 0;
};

/// Parses UTF-8, UTF-16 or UTF-32 in constant memory, and accepts the NaN and Infinity that Python
/// writes. Throws `DataError`, with the line, for anything else that is not JSON.
void parse_json(const JsonInput& input, JsonHandler& handler);

}  // namespace stoker::operators
