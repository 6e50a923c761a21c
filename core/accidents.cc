#include <stoker/core/accidents.h>
#include <stoker/core/strings.h>
#include <stoker/core/text.h>

#include <algorithm>

namespace stoker {
namespace {

constexpr size_t kFewestTellingZeros = 64;

std::string_view text_of_head(std::span<const uint8_t> head) {
  return {reinterpret_cast<const char*>(head.data()), std::min(head.size(), kAccidentHeadBytes)};
}

std::string first_bytes_in_hex(std::span<const uint8_t> head) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const uint8_t byte : head.first(std::min<size_t>(head.size(), 8))) {
    text += {' ', kDigits[byte >> 4], kDigits[byte & 15]};
  }
  return text;
}

}  // namespace

bool is_markup(std::span<const uint8_t> head, std::string_view tag) {
  const std::string text = lower_case(text_of_head(head));
  const size_t start = text.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  return start != std::string::npos && text[start] == '<' && text.find(tag) != std::string::npos;
}

std::optional<std::string> explain_accident(std::span<const uint8_t> head,
                                            std::string_view expected) {
  const std::string_view text = text_of_head(head);
  if (text.empty()) {
    return "the file is empty; fetch it again or remove it";
  }
  if (text.starts_with("version https://git-lfs")) {
    return concat("the file is a Git LFS pointer, not ", expected,
                  "; run `git lfs pull` to fetch its contents");
  }
  if (is_markup(head, "<html") || is_markup(head, "<!doctype html")) {
    return concat("the file is an HTML page, not ", expected,
                  "; its download probably failed, so fetch it again");
  }
  if (is_markup(head, "<error><code>")) {
    return concat("the file is a storage service's error message, not ", expected,
                  "; its download failed, so fetch it again");
  }
  if (text.size() >= kFewestTellingZeros && text.find_first_not_of('\0') == std::string::npos) {
    return concat("the file begins with nothing but zeros, and is not ", expected,
                  "; if it is a partial download, fetch it again");
  }
  return std::nullopt;
}

std::string explain_wrong_content(std::span<const uint8_t> head, std::string_view expected) {
  return explain_accident(head, expected)
      .value_or(concat("the file is not ", expected, ": it begins with", first_bytes_in_hex(head)));
}

}  // namespace stoker
