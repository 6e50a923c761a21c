#include <stoker/operators/readers/lists/list_text.h>

#include <stoker/core/accidents.h>
#include <stoker/core/error.h>
#include <stoker/core/strings.h>
#include <stoker/operators/storage/data_file.h>

#include <iconv.h>
#include <utf8proc.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <memory>

namespace stoker::operators {
namespace {

using namespace std::string_view_literals;

std::optional<std::string> wide_encoding_of(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) {
    return "UTF-32";
  }
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    return "UTF-16";
  }
  // With no mark, a first character from ASCII gives the order away.
  if (bytes.size() >= 2 && (bytes[0] == '\0') != (bytes[1] == '\0')) {
    return bytes[0] == '\0' ? "UTF-16BE" : "UTF-16LE";
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> to_utf8(std::string_view bytes, const std::string& encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  require(reinterpret_cast<intptr_t>(opened) != -1, "there is no encoding called ",
          excerpt(encoding), ". `iconv --list` shows the names");
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  std::string text;
  char* input = const_cast<char*>(bytes.data());  // It is only read.
  for (size_t left = bytes.size(); left > 0;) {
    char piece[16384];
    char* output = piece;
    size_t room = sizeof(piece);
    if (iconv(opened, &input, &left, &output, &room) == static_cast<size_t>(-1) && errno != E2BIG) {
      return std::nullopt;
    }
    text.append(piece, output);
  }
  return text;
}

bool is_ascii(std::string_view text) {
  unsigned char bits = 0;
  for (const unsigned char c : text) {  // With no early exit, it is vectorized.
    bits |= c;
  }
  return bits < 0x80;
}

std::string in_form(const std::string& text, UnicodeForm form) {
  if (form == UnicodeForm::AsWritten) {
    return text;
  }
  const auto convert = form == UnicodeForm::Composed     ? utf8proc_NFC
                       : form == UnicodeForm::Decomposed ? utf8proc_NFD
                                                         : utf8proc_NFKC_Casefold;
  const std::unique_ptr<void, void (*)(void*)> converted(convert(bytes_of(text).data()), std::free);
  return converted ? static_cast<const char*>(converted.get()) : text;
}

std::string decode_list(std::string bytes, const std::optional<std::string>& encoding) {
  if (const std::optional<std::string> accident = explain_accident(bytes_of(bytes), "a list")) {
    throw ArgumentError(*accident);
  }
  require(!bytes.starts_with("PK\3\4") && !bytes.starts_with("\xD0\xCF\x11\xE0"),
          "it is a workbook or an archive, not text. Save the sheet as CSV");
  require(!bytes.starts_with("\x1F\x8B"), "it is compressed. Decompress it with gunzip");
  if (const std::optional<std::string> from = encoding ? encoding : wide_encoding_of(bytes)) {
    std::optional<std::string> text = to_utf8(bytes, *from);
    require(text.has_value(), "it is not valid ", *from, ". Save it as UTF-8");
    bytes = *std::move(text);
  }
  require(bytes.find('\0') == std::string::npos,
          "it has NUL bytes, so it is not text. Save it as UTF-8");
  // Each of several lists that were joined may have begun with one.
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  size_t kept = std::min(bytes.find(kMark), bytes.size());
  for (size_t at = kept; at < bytes.size();) {
    if (bytes.compare(at, kMark.size(), kMark) == 0) {
      at += kMark.size();
    } else {
      bytes[kept++] = bytes[at++];
    }
  }
  bytes.resize(kept);
  if (bytes.ends_with('\x1A')) {  // How DOS ended a text.
    bytes.pop_back();
  }
  return bytes;
}

}  // namespace stoker::operators
