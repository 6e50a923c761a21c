#include <stoker/operators/storage/remote/index_page.h>

#include <stoker/core/error.h>
#include <stoker/core/strings.h>
#include <stoker/operators/storage/location.h>
#include <stoker/operators/storage/remote/url.h>

#include <algorithm>
#include <charconv>

namespace stoker::operators {
namespace {

constexpr std::string_view kHtmlSpace = " \t\r\n\f";
constexpr size_t kLongestEntity = 10;
constexpr std::pair<std::string_view, char> kEntities[] = {
    {"amp", '&'}, {"lt", '<'}, {"gt", '>'}, {"quot", '"'}, {"apos", '\''}};

/// What stands between "&" and ";", as text. It is empty for any but the usual ones.
std::string entity_text(std::string_view name) {
  for (const auto& [known, character] : kEntities) {
    if (name == known) {
      return {character};
    }
  }
  const bool is_hex = name.starts_with("#x") || name.starts_with("#X");
  uint32_t code = 0;
  const char* const end = name.data() + name.size();
  if (!name.starts_with('#') ||
      std::from_chars(name.data() + (is_hex ? 2 : 1), end, code, is_hex ? 16 : 10).ptr != end ||
      code == 0 || code > 0x10FFFF) {
    return {};
  }
  std::string utf8;
  uint32_t lead = code < 0x80 ? 0 : 0x80;
  for (uint32_t room = 0x80; code >= room; room = room == 0x80 ? 0x20 : room >> 1, code >>= 6) {
    utf8.insert(utf8.begin(), static_cast<char>(0x80 | (code & 0x3F)));
    lead = 0x80 | lead >> 1;
  }
  return static_cast<char>(lead | code) + utf8;
}

std::string decode_entities(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    const size_t length =
        text[i] == '&' ? text.substr(i + 1, kLongestEntity).find(';') : std::string::npos;
    const std::string entity =
        length == std::string::npos ? "" : entity_text(text.substr(i + 1, length));
    decoded += entity.empty() ? text.substr(i, 1) : entity;
    i += entity.empty() ? 0 : length + 1;
  }
  return decoded;
}

/// Goes through the tags of a page, in one pass.
class LinkScanner {
 public:
  explicit LinkScanner(std::string_view html) : rest_(html) {}

  std::vector<std::string> links() {
    std::vector<std::string> found;
    for (take_until("<"); take_if("<"); take_until("<")) {
      if (take_if("!--")) {
        rest_.remove_prefix(std::min(rest_.find("-->"), rest_.size()));
        continue;
      }
      const std::string tag = lower_case(take_until(" \t\r\n\f<>"));
      if (tag == "a") {
        found.push_back(decode_entities(trim_text(take_href())));
      } else if (tag == "script") {
        rest_.remove_prefix(std::min(rest_.find("</script"), rest_.size()));
      }
    }
    return found;
  }

 private:
  std::string_view take_until(std::string_view stops) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  /// Passes over white space, and over `text` if that comes next.
  bool take_if(std::string_view text) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(kHtmlSpace), rest_.size()));
    const bool is_next = rest_.starts_with(text);
    rest_.remove_prefix(is_next ? text.size() : 0);
    return is_next;
  }

  std::string_view take_value() {
    for (const std::string_view quote : {"\"", "'"}) {
      if (take_if(quote)) {
        const std::string_view value = take_until(quote);
        take_if(quote);
        return value;
      }
    }
    return take_until(" \t\r\n\f>");
  }

  std::string_view take_href() {
    std::string_view href;
    while (!take_if(">")) {
      if (rest_.empty()) {
        throw DataError("the server's index of it breaks off in a link");
      }
      const std::string name = lower_case(take_until(" \t\r\n\f=>"));
      const std::string_view value = take_if("=") ? take_value() : std::string_view();
      href = name == "href" ? value : href;
    }
    return href;
  }

  std::string_view rest_;
};

/// Whether a decoded path stays inside its folder, and has one spelling.
bool is_downward(std::string_view path) {
  path.remove_suffix(path.ends_with('/') ? 1 : 0);
  return path.find('\0') == std::string::npos &&
         std::ranges::none_of(split_text(path, '/'), [](std::string_view part) {
           return part.empty() || part == "." || part == "..";
         });
}

}  // namespace

bool looks_like_index(std::string_view html) {
  const std::string text = lower_case(html);
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"index of", "directory listing", "parent directory",
                                              "href=\"../\"", "href=\"..\"", "<pre>\n</pre>"},
      [&](std::string_view sign) { return text.find(sign) != std::string::npos; });
}

std::vector<std::string> parse_index_page(std::string_view html, const std::string& url) {
  const std::string base(public_name(url));
  const std::optional<UrlParts> page = split_url(base);
  if (!page || !page->path.ends_with('/')) {
    throw DataError("the server redirects it to a page that is not its index");
  }
  const std::string folder = percent_decode(page->path);
  std::vector<std::string> paths;
  for (std::string& link : LinkScanner(html).links()) {
    if (link.starts_with('?') &&
        (link.find("page=") != std::string::npos || link.find("offset=") != std::string::npos)) {
      throw DataError("the server's index of it is divided into pages");
    }
    link.resize(std::min(link.find_first_of("?#"), link.size()));
    std::string path;
    // Nearly every link is just a name, which need not be resolved.
    if (link.find(':') == std::string::npos && is_downward(link)) {
      path = percent_decode(link);
    } else if (const std::optional<UrlParts> end = link.empty() ? page : follow_link(base, link);
               end && end->has_origin_of(*page)) {
      path = percent_decode(end->path);
      path.erase(0, path.starts_with(folder) ? folder.size() : path.size());
    }
    if (is_downward(path)) {
      paths.push_back(std::move(path));
    }
  }
  if (paths.empty() && !looks_like_index(html)) {
    throw DataError("the server's answer is not an index of its files");
  }
  std::ranges::sort(paths);
  paths.erase(std::ranges::unique(paths).begin(), paths.end());
  return paths;
}

}  // namespace stoker::operators
