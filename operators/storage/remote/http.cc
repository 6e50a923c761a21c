#include <stoker/operators/storage/remote/http.h>

#include <stoker/core/hash.h>
#include <stoker/core/strings.h>

#include <charconv>

namespace stoker::operators {
namespace {

// More than any file has, and still safe to add to.
constexpr int64_t kHugeCount = int64_t{1} << 62;

std::optional<int64_t> parse_header_count(std::string_view text) {
  text = trim_text(text);
  if (text.empty() || text.find_first_not_of("0123456789") != std::string::npos) {
    return std::nullopt;
  }
  int64_t count = kHugeCount;  // An overflow leaves it so.
  std::from_chars(text.data(), text.data() + text.size(), count);
  return std::min(count, kHugeCount);
}

std::optional<ContentRange> parse_content_range(std::string_view text) {
  constexpr size_t kStart = std::string_view("bytes ").size();
  const size_t dash = text.find('-');
  const size_t slash = text.find('/', dash);
  if (!(text.starts_with("bytes ") || text.starts_with("bytes=")) || slash == std::string::npos) {
    return std::nullopt;
  }
  const auto first = parse_header_count(text.substr(kStart, dash - kStart));
  const auto last = parse_header_count(text.substr(dash + 1, slash - dash - 1));
  const auto total = parse_header_count(text.substr(slash + 1));
  if (!first || !last || *last < *first || (total ? *last >= *total : !text.ends_with("/*"))) {
    return std::nullopt;
  }
  return ContentRange{*first, *last + 1, total};
}

/// 32 bits that are 0 only for an empty text.
uint64_t half_stamp(std::string_view text) {
  return text.empty() ? 0 : std::max<uint64_t>(hash_bytes(text) >> 32, 1);
}

}  // namespace

void HttpHead::add_line(std::string_view line) {
  if (line.starts_with("HTTP/")) {
    *this = {};
    const size_t space = line.find(' ');
    if (space != std::string::npos) {
      status = static_cast<int>(parse_header_count(line.substr(space + 1, 3)).value_or(0));
    }
    return;
  }
  const size_t colon = line.find(':');
  if (colon == std::string::npos) {
    return;
  }
  const std::string name = lower_case(line.substr(0, colon));
  const std::string_view value = trim_text(line.substr(colon + 1));
  const auto has = [&](std::string_view word) {
    return lower_case(value).find(word) != std::string::npos;
  };
  if (name == "content-length") {
    content_length = parse_header_count(value.substr(0, value.find(',')));
  } else if (name == "content-range") {
    range = parse_content_range(lower_case(value));
  } else if (name == "transfer-encoding") {
    is_chunked = is_chunked || has("chunked");
  } else if (name == "content-encoding") {
    is_compressed = is_compressed || !(value.empty() || has("identity") || has("none"));
  } else if (name == "content-type") {
    is_html = has("html");
  } else if (name == "cache-control") {
    forbids_storing = forbids_storing || has("no-store");
  } else if (name == "etag") {
    // Proxies weaken the tags of some answers only.
    etag = value.substr(value.starts_with("W/") ? 2 : 0);
  } else if (name == "last-modified") {
    last_modified = value;
  } else if (name == "date") {
    date = value;
  } else if (name == "x-amz-bucket-region") {
    bucket_region = value;
  }
}

uint64_t HttpHead::stamp() const { return half_stamp(etag) << 32 | half_stamp(last_modified); }

bool stamps_differ(uint64_t a, uint64_t b) {
  for (const int shift : {32, 0}) {
    const auto half_a = static_cast<uint32_t>(a >> shift);
    const auto half_b = static_cast<uint32_t>(b >> shift);
    if (half_a != 0 && half_b != 0) {
      return half_a != half_b;
    }
  }
  return false;
}

}  // namespace stoker::operators
