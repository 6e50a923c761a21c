#include <stoker/operators/readers/nemo/manifest.h>

#include <stoker/core/strings.h>
#include <stoker/operators/readers/coco/json_events.h>
#include <stoker/operators/readers/lists/list_text.h>
#include <stoker/operators/storage/data_file.h>
#include <stoker/operators/storage/location.h>

#include <utf8proc.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace stoker::operators {
namespace {

bool is_valid_utf8(std::string_view text) {
  for (std::span<const uint8_t> rest = bytes_of(text); !rest.empty();) {
    utf8proc_int32_t character = 0;
    const utf8proc_ssize_t size = utf8proc_iterate(rest.data(), std::ssize(rest), &character);
    if (size < 0) {
      return false;
    }
    rest = rest.subspan(size);
  }
  return true;
}

/// Fills an entry from the members of one object.
class EntryBuilder final : public JsonHandler {
 public:
  explicit EntryBuilder(ManifestEntry& entry) : entry_(entry) {}

  bool begin(bool /*is_object*/) override {
    require(!is_path() && key_ != "text" && key_ != "offset" && key_ != "duration", excerpt(key_),
            " must be one value, but is a list or an object");
    return !std::exchange(is_inside_, true);
  }

  void end() override {
    require(!entry_.path.empty(), R"(it has no "audio_filepath", which every entry needs)");
    entry_.has_text_elsewhere = has_text_file_ && entry_.text.empty();
  }

  void key(std::string_view name) override { key_ = name; }

  void scalar(const JsonScalar& value) override {
    // Tables are exported with either for an empty cell.
    if (value.kind == JsonScalar::Kind::Null || std::isnan(value.real)) {
      return;
    }
    if (is_path()) {
      entry_.path = text_of(value);
    } else if (key_ == "text") {
      entry_.text = text_of(value);
      require(is_valid_utf8(entry_.text), R"("text" is not UTF-8. Save the manifest as UTF-8)");
    } else if (key_ == "offset") {
      entry_.offset = seconds_of(value).value_or(0);
    } else if (key_ == "duration") {
      entry_.duration = seconds_of(value);
    } else if (key_ == "text_filepath") {
      has_text_file_ = true;
    }
  }

 private:
  /// The other two are older names, which yield to the first.
  bool is_path() const {
    return key_ == "audio_filepath" ||
           (entry_.path.empty() && (key_ == "audio_filename" || key_ == "audio_file"));
  }

  std::string_view text_of(const JsonScalar& value) const {
    require(value.kind == JsonScalar::Kind::Text, excerpt(key_),
            " must be a string. Put it in double quotes");
    return value.text;
  }

  /// Nothing for a negative number, which manifests use for "not known".
  std::optional<double> seconds_of(const JsonScalar& value) const {
    const bool is_text = value.kind == JsonScalar::Kind::Text;
    const std::optional<double> seconds =
        is_text ? parse_number<double>(trim_text(value.text)) : value.real;
    if (!seconds || !std::isfinite(*seconds) || value.kind == JsonScalar::Kind::Bool) {
      throw ArgumentError(excerpt(key_), " must be a finite number of seconds, such as 3.45",
                          is_text ? ", but is " + excerpt(value.text) : "");
    }
    return *seconds < 0 ? std::nullopt : seconds;
  }

  ManifestEntry& entry_;
  std::string key_;
  bool is_inside_ = false;
  bool has_text_file_ = false;
};

/// The object that `text` starts with. One that is cut short ends before the next line that starts
/// an object, so that the error is found on its own line.
std::string_view first_object(std::string_view text) {
  int64_t depth = 0;
  bool is_quoted = false;
  char last = '\0';
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\n' && (is_quoted || (depth == 1 && last != ':' && text.substr(at + 1, 1) == "{"))) {
      return trim_text(text.substr(0, at));
    }
    if (is_quoted) {
      at += c == '\\' ? 1 : 0;
      is_quoted = c != '"';
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if ((c == '}' || c == ']') && --depth == 0) {
      return text.substr(0, at + 1);
    } else {
      is_quoted = c == '"';
    }
    last = c > ' ' ? c : last;
  }
  return trim_text(text);
}

/// Goes through a manifest's text.
class ManifestScanner {
 public:
  ManifestScanner(std::string_view name, std::string_view text) : name_(name), text_(text) {}

  int64_t line() const { return line_; }

  /// Reads the next entry, if there is one.
  bool read(ManifestEntry& entry) {
    if (!find_object()) {
      return false;
    }
    const std::string_view object = first_object(text_.substr(at_));
    const auto copy = [&](int64_t offset, std::span<std::byte> bytes) {
      std::ranges::copy(std::as_bytes(std::span(object.substr(offset, bytes.size()))),
                        bytes.begin());
    };
    entry = {line_};
    EntryBuilder builder(entry);
    parse_json({name_, std::ssize(object), copy, line_, static_cast<int64_t>(at_)}, builder);
    at_ += object.size();
    lines_in_last_ = std::ranges::count(object, '\n');
    return true;
  }

 private:
  bool find_object() {
    line_ += std::exchange(lines_in_last_, 0);
    for (; at_ < text_.size() && text_[at_] != '{'; ++at_) {
      const char c = text_[at_];
      if (c == (is_in_array_ ? ']' : '[')) {
        is_in_array_ = !is_in_array_;
      } else if (c == '\n' || (c == '\r' && text_.substr(at_ + 1, 1) != "\n")) {
        ++line_;
      } else if (std::strchr(" \t\r,", c) == nullptr) {
        const std::string_view rest = text_.substr(at_);
        throw ArgumentError(R"(expected an object such as {"audio_filepath": "a.wav"}, but found )",
                            excerpt(rest.substr(0, rest.find_first_of("\r\n"))));
      }
    }
    require(at_ < text_.size() || !is_in_array_,
            "the array of entries is not closed. If it is a partial download, fetch it again");
    return at_ < text_.size();
  }

  std::string_view name_;
  std::string_view text_;
  size_t at_ = 0;
  int64_t line_ = 1;
  int64_t lines_in_last_ = 0;
  bool is_in_array_ = false;
};

}  // namespace

void read_manifest(const std::string& location, FunctionRef<void(const ManifestEntry&)> visit) {
  const std::string_view name = public_name(location);
  std::string text;
  std::optional<ManifestScanner> scanner;
  try {
    text = decode_list(read_whole_file(location), std::nullopt);
    scanner.emplace(name, text);
    for (ManifestEntry entry; scanner->read(entry);) {
      visit(entry);
    }
  } catch (const DataError& error) {
    // A bad manifest is not one bad sample.
    throw ArgumentError("manifest_filepaths: ", error.what());
  } catch (ArgumentError& error) {
    error.add_context(
        concat("the manifest \"", name, '"', scanner ? concat(", line ", scanner->line()) : ""));
    throw;
  }
}

}  // namespace stoker::operators
