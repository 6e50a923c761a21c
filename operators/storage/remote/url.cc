#include <stoker/operators/storage/remote/url.h>

#include <stoker/core/strings.h>
#include <stoker/operators/storage/location.h>

#include <curl/curl.h>

#include <charconv>
#include <memory>

namespace stoker::operators {
namespace {

using CurlUrl = std::unique_ptr<CURLU, decltype(&curl_url_cleanup)>;

bool set_url(const CurlUrl& handle, const std::string& url) {
  return handle && url.find('\0') == std::string::npos &&
         curl_url_set(handle.get(), CURLUPART_URL, url.c_str(), 0) == CURLUE_OK;
}

std::string url_part(const CurlUrl& handle, CURLUPart part) {
  char* text = nullptr;
  curl_url_get(handle.get(), part, &text, CURLU_DEFAULT_PORT);
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text == nullptr ? "" : text;
}

std::optional<UrlParts> web_parts(const CurlUrl& handle) {
  UrlParts parts = {url_part(handle, CURLUPART_SCHEME),
                    lower_case(url_part(handle, CURLUPART_HOST)), url_part(handle, CURLUPART_PORT),
                    url_part(handle, CURLUPART_PATH)};
  if (parts.scheme != "http" && parts.scheme != "https") {
    return std::nullopt;
  }
  return parts;
}

}  // namespace

std::string percent_decode(std::string_view text) {
  std::string decoded;
  decoded.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    const char* const digits = text.data() + i + 1;
    uint8_t byte = 0;
    if (text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      decoded += static_cast<char>(byte);
      i += 2;
    } else {
      decoded += text[i];
    }
  }
  return decoded;
}

std::string escape_url(std::string_view url) {
  const size_t host = url.find("://");
  const size_t path =
      host == std::string::npos ? 0 : std::min(url.find_first_of("/?#", host + 3), url.size());
  return std::string(url.substr(0, path)) + percent_encode(url.substr(path), "!#$%&'()*+,/:;=?@[]");
}

std::optional<UrlParts> split_url(const std::string& url) {
  const CurlUrl handle(curl_url(), curl_url_cleanup);
  return set_url(handle, url) ? web_parts(handle) : std::nullopt;
}

std::optional<UrlParts> follow_link(const std::string& url, const std::string& link) {
  const CurlUrl handle(curl_url(), curl_url_cleanup);
  return set_url(handle, url) && set_url(handle, escape_url(link)) ? web_parts(handle)
                                                                   : std::nullopt;
}

}  // namespace stoker::operators
