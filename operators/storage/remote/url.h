#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace stoker::operators {

/// `text` with each `%XX` as its byte. Any other `%` stays.
std::string percent_decode(std::string_view text);

/// `url` with the spaces, control characters and non-ASCII bytes after its host escaped, as a
/// browser would send it.
std::string escape_url(std::string_view url);

struct UrlParts {
  std::string scheme;
  /// In lower case.
  std::string host;
  /// The scheme's own if none is given.
  std::string port;
  /// Still escaped, but with "." and ".." resolved.
  std::string path;

  bool has_origin_of(const UrlParts& other) const {
    return scheme == other.scheme && host == other.host && port == other.port;
  }
};

/// Nothing unless it is a well-formed http(s) URL.
std::optional<UrlParts> split_url(const std::string& url);

/// The same for where `link` leads from the page at `url`.
std::optional<UrlParts> follow_link(const std::string& url, const std::string& link);

}  // namespace stoker::operators
