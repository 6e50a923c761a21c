#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stoker::operators {

/// One request, as libcurl is given it.
struct HttpRequest {
  std::string url;
  bool is_head = false;
  /// As in "0-99", or empty for all of the file.
  std::string range;
  /// Whether to undo a Content-Encoding.
  bool decodes = false;
  std::vector<std::string> headers;
  /// S3's keys may hold "/../", which is not to be resolved.
  bool keeps_dots = false;

  /// It is signed for S3 in this region, unless this is empty.
  std::string signing_region;
  std::string access_key;
  std::string secret_key;
  std::string netrc_file;
};

struct ContentRange {
  int64_t first = 0;
  /// One past the last byte.
  int64_t end = 0;
  std::optional<int64_t> total;
};

/// The status line and headers of an answer. What it lacks is empty.
struct HttpHead {
  /// Takes one line, with or without its ending. A status line starts afresh.
  void add_line(std::string_view line);

  /// The body's length as it is sent.
  std::optional<int64_t> length() const { return is_chunked ? std::nullopt : content_length; }
  /// If not, a body that is cut short looks complete.
  bool marks_its_end() const { return is_chunked || content_length.has_value(); }
  /// For `FileVersion`.
  uint64_t stamp() const;

  int status = 0;
  std::optional<int64_t> content_length;
  /// Only if it is well formed.
  std::optional<ContentRange> range;
  bool is_chunked = false;
  bool is_compressed = false;
  bool is_html = false;
  bool forbids_storing = false;
  std::string etag;
  std::string last_modified;
  std::string date;
  std::string bucket_region;
};

/// Whether two stamps show a change. A server need not send the same headers with every answer, so
/// this compares the ETags if both have one, and otherwise the times if both have one.
bool stamps_differ(uint64_t a, uint64_t b);

/// How one request ended.
struct HttpEnding {
  enum class Kind {
    Complete,  ///< The answer came to its end, or whoever took it had enough.
    Broken,    ///< Another try may do better.
    TimedOut,  ///< The same, but each try is slow.
    Hopeless,  ///< Another try would end alike.
  };

  Kind kind = Kind::Complete;
  /// For messages. It has no URL, as that may hold a secret.
  std::string cause;
  /// Absolute.
  std::string redirect_url;
  int64_t retry_after_seconds = 0;
};

}  // namespace stoker::operators
