#include <stoker/operators/readers/coco/json_events.h>

#include <stoker/core/accidents.h>
#include <stoker/core/error.h>
#include <stoker/core/interrupt.h>

#include <algorithm>
#include <limits>
#include <vector>

namespace stoker::operators {
namespace {

struct JsonOverflow : std::exception {};

[[noreturn]] void throw_json_overflow() { throw JsonOverflow(); }

}  // namespace
}  // namespace stoker::operators

// RapidJSON 1.1 lets an exponent overflow. With -fwrapv, as here, one of its assertions catches
// that.
#define RAPIDJSON_ASSERT(x) ((x) ? void() : stoker::operators::throw_json_overflow())
#define RAPIDJSON_NAMESPACE checked_rapidjson
#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

namespace stoker::operators {
namespace {

namespace json = checked_rapidjson;

constexpr int64_t kJsonChunkBytes = int64_t{4} << 20;

/// The piece of the input that is in memory.
class JsonChunk {
 public:
  explicit JsonChunk(const JsonInput& input) : input_(input) {}

  /// The next piece. After the last, it is a NUL, which is how RapidJSON learns of the end.
  [[gnu::noinline]] std::span<const char> next() {
    poll_interrupt();
    start_ = stop_;
    stop_ = std::min(input_.size, start_ + kJsonChunkBytes);
    bytes_.resize(stop_ - start_);
    input_.read(start_, std::as_writable_bytes(std::span(bytes_)));
    if (bytes_.empty()) {
      bytes_.push_back('\0');
    }
    return bytes_;
  }

  int64_t offset_of(const char* byte) const { return start_ + (byte - bytes_.data()); }

 private:
  const JsonInput& input_;
  std::vector<char> bytes_;
  int64_t start_ = 0;
  int64_t stop_ = 0;
};

// NOLINTBEGIN(readability-identifier-naming): RapidJSON calls these by its own names.

struct JsonStream {
  using Ch = char;

  [[gnu::always_inline]] void refill() {
    const std::span<const char> bytes = chunk->next();
    at = bytes.data();
    stop = at + bytes.size();
  }

  char Peek() const { return *at; }
  const char* Peek4() const { return stop - at >= 4 ? at : nullptr; }
  size_t Tell() const { return chunk->offset_of(at); }

  [[gnu::always_inline]] char Take() {
    const char byte = *at;
    if (++at == stop) [[unlikely]] {
      refill();
    }
    return byte;
  }

  // Only parsing in place would call these.
  static char* PutBegin() { return nullptr; }
  static void Put(char /*byte*/) {}
  static size_t PutEnd(char* /*begin*/) { return 0; }

  JsonChunk* chunk;
  const char* at = nullptr;
  const char* stop = nullptr;
};

}  // namespace
}  // namespace stoker::operators

/// The parser then works on a copy of the stream, which stays in registers.
template <>
struct checked_rapidjson::StreamTraits<stoker::operators::JsonStream> {
  enum : uint8_t { copyOptimization = 1 };
};

namespace stoker::operators {
namespace {

/// Passes on the events that the handler wants, and limits the depth of RapidJSON's recursion.
class JsonRelay : public json::BaseReaderHandler<json::UTF8<>, JsonRelay> {
 public:
  explicit JsonRelay(JsonHandler& handler) : handler_(handler) {}

  bool Null() { return pass({}); }
  bool Bool(bool value) { return pass({JsonScalar::Kind::Bool, value, value ? 1.0 : 0.0}); }
  bool Int(int value) { return Int64(value); }
  bool Uint(unsigned value) { return Int64(value); }
  bool Double(double value) { return pass({JsonScalar::Kind::Real, 0, value}); }

  bool Int64(int64_t value) {
    return pass({JsonScalar::Kind::Integer, value, static_cast<double>(value)});
  }

  bool Uint64(uint64_t value) {
    return value <= std::numeric_limits<int64_t>::max()
               ? Int64(static_cast<int64_t>(value))
               : pass({.kind = JsonScalar::Kind::Text, .text = concat(value)});
  }

  bool String(const char* text, json::SizeType size, bool /*copy*/) {
    return pass({.kind = JsonScalar::Kind::Text, .text = {text, size}});
  }

  bool Key(const char* text, json::SizeType size, bool /*copy*/) {
    if (unwanted_depth_ == 0) {
      handler_.key({text, size});
    }
    return true;
  }

  bool StartObject() { return begin(true); }
  bool StartArray() { return begin(false); }
  bool EndObject(json::SizeType /*count*/) { return end(); }
  bool EndArray(json::SizeType /*count*/) { return end(); }

 private:
  bool pass(const JsonScalar& value) {
    if (unwanted_depth_ == 0) {
      handler_.scalar(value);
    }
    return true;
  }

  bool begin(bool is_object) {
    if (unwanted_depth_ > 0 || !handler_.begin(is_object)) {
      ++unwanted_depth_;
    }
    return ++depth_ <= kMaxJsonDepth;
  }

  bool end() {
    --depth_;
    if (unwanted_depth_ > 0) {
      --unwanted_depth_;
    } else {
      handler_.end();
    }
    return true;
  }

  JsonHandler& handler_;
  int depth_ = 0;
  int unwanted_depth_ = 0;
};

// NOLINTEND(readability-identifier-naming)

/// Reads the input again, so that parsing need not count lines.
[[noreturn]] void refuse_json(const JsonInput& input, int64_t offset, std::string_view cause) {
  JsonChunk chunk(input);
  int64_t line = input.first_line;
  char found = '\0';
  for (int64_t left = std::min(offset, input.size); left >= 0;) {
    const std::span<const char> bytes = chunk.next();
    const int64_t count = std::min<int64_t>(left, std::ssize(bytes));
    line += std::ranges::count(bytes.first(count), '\n');
    found = count < std::ssize(bytes) ? bytes[count] : '\0';
    left -= std::ssize(bytes);
  }
  throw DataError("cannot read \"", input.name, "\": line ", line, ", byte ",
                  input.first_byte + offset, ": ",
                  found == '\0' ? "the JSON stops before it is complete. If it is a partial "
                                  "download, fetch it again"
                                : cause);
}

std::string json_cause(json::ParseErrorCode code) {
  if (code == json::kParseErrorTermination) {
    return concat("the JSON is nested more than ", kMaxJsonDepth, " deep, which is the limit");
  }
  if (code == json::kParseErrorDocumentRootNotSingular) {
    return "more follows the end of the JSON. Give one document, not JSON Lines or joined files";
  }
  return concat("it is not valid JSON. ", json::GetParseError_En(code),
                " Mend the file, or export it again");
}

json::ParseResult parse_stream(JsonStream& stream, JsonRelay& relay) {
  constexpr unsigned kFlags = json::kParseNanAndInfFlag;
  // Every document begins with ASCII, which has a NUL beside it in the wider encodings.
  if (const char* head = stream.Peek4(); head != nullptr && std::count(head, head + 4, '\0') > 0) {
    json::AutoUTFInputStream<unsigned, JsonStream> wide(stream);
    return json::GenericReader<json::AutoUTF<unsigned>, json::UTF8<>>().Parse<kFlags>(wide, relay);
  }
  if (std::string_view(stream.at, stream.stop).starts_with("\xEF\xBB\xBF")) {
    for (int byte = 0; byte < 3; ++byte) {
      stream.Take();
    }
  }
  return json::Reader().Parse<kFlags>(stream, relay);
}

}  // namespace

void parse_json(const JsonInput& input, JsonHandler& handler) {
  JsonChunk chunk(input);
  JsonStream stream{&chunk};
  stream.refill();
  const std::span head(reinterpret_cast<const uint8_t*>(stream.at),
                       std::min<size_t>(input.size, kAccidentHeadBytes));
  if (const auto accident = explain_accident(head, "JSON")) {
    throw DataError("cannot read \"", input.name, "\": ", *accident);
  }
  if (const std::string_view text(stream.at, stream.stop);
      text.starts_with("\x1F\x8B") || text.starts_with("PK\3\4")) {
    throw DataError("cannot read \"", input.name, "\": it is compressed. Unpack it with `",
                    text[0] == 'P' ? "unzip" : "gunzip", "`, and give the JSON file");
  }
  JsonRelay relay(handler);
  try {
    if (const json::ParseResult result = parse_stream(stream, relay); result.IsError()) {
      refuse_json(input, static_cast<int64_t>(result.Offset()), json_cause(result.Code()));
    }
  } catch (const JsonOverflow&) {
    refuse_json(input, static_cast<int64_t>(stream.Tell()), "a value is out of range");
  }
}

}  // namespace stoker::operators
