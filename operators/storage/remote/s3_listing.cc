#include <stoker/operators/storage/remote/s3_listing.h>

#include <stoker/core/accidents.h>
#include <stoker/core/error.h>
#include <stoker/operators/storage/data_file.h>
#include <stoker/operators/storage/location.h>
#include <stoker/operators/storage/remote/exchanges.h>
#include <stoker/operators/storage/remote/url.h>

#include <pugixml.hpp>

#include <algorithm>
#include <deque>
#include <set>

namespace stoker::operators {
namespace {

// Pages follow one another, so only several folders can be listed at once. That takes a request for
// each, which pays if they hold this many keys.
constexpr size_t kKeysWorthARequest = 20;
// A page may be empty where many keys were deleted.
constexpr int kMostEmptyPages = 1000;

std::string decode_s3_key(std::string key, bool is_encoded) {
  if (!is_encoded) {
    return key;
  }
  std::ranges::replace(key, '+', ' ');
  return percent_decode(key);
}

/// Whether the keys of a first page lie in few folders below `root`.
bool has_large_folders(const std::vector<std::string>& keys, const std::string& root) {
  std::set<std::string_view> tops;
  for (const std::string_view key : keys) {
    tops.insert(key.substr(0, key.find('/', root.size())));
  }
  return !keys.empty() && keys.size() >= kKeysWorthARequest * tops.size();
}

class S3Lister {
 public:
  explicit S3Lister(const RemoteTarget& folder) : folder_(folder), root_(folder.s3->key) {
    if (!root_.empty() && !root_.ends_with('/')) {
      root_ += '/';
    }
  }

  std::vector<std::string> list() {
    unasked_.push_back({.prefix = root_});
    for (bool is_first = true; !unasked_.empty() || !asked_.empty(); is_first = false) {
      while (!unasked_.empty() && std::ssize(asked_) < folder_.settings.connections) {
        ask(std::move(unasked_.back()));
        unasked_.pop_back();
      }
      auto [query, answer] = std::move(asked_.front());
      asked_.pop_front();
      S3Page page = parse(answer.wait().bytes);
      if (is_first && !page.next_token.empty() && has_large_folders(page.keys, root_)) {
        unasked_.push_back({.prefix = root_, .stops_at_folders = true});
      } else {
        take(std::move(query), std::move(page));
      }
    }
    require(!paths_.empty() || root_.empty(), folder_.failure,
            "no key in the bucket starts with that. Check its spelling");
    return std::move(paths_);
  }

 private:
  struct Query {
    std::string prefix;
    bool stops_at_folders = false;
    std::string token;
    int empty_pages = 0;
  };

  void ask(Query query) {
    RemoteTarget target = folder_;
    target.s3->key.clear();
    // Without the encoding, XML could not carry every key.
    target.s3->query =
        concat(query.token.empty() ? "" : "continuation-token=" + percent_encode(query.token) + '&',
               query.stops_at_folders ? "delimiter=%2F&" : "", "encoding-type=url&list-type=2",
               query.prefix.empty() ? "" : "&prefix=" + percent_encode(query.prefix));
    asked_.emplace_back(std::move(query), PendingAnswer());
    request_page(std::move(target), asked_.back().second.recipient());
  }

  S3Page parse(std::string_view xml) const {
    try {
      return parse_s3_page(xml);
    } catch (const DataError& error) {
      throw Error(folder_.failure, error.what());
    }
  }

  void take(Query query, S3Page page) {
    const auto check = [&](bool condition, const char* fault) {
      if (!condition) {
        throw Error(folder_.failure, "the server's listing ", fault, ". Give the files in a list");
      }
    };
    const bool is_empty = page.keys.empty() && page.prefixes.empty();
    query.empty_pages = is_empty ? query.empty_pages + 1 : 0;
    // A server that goes round in circles repeats a page, under whatever token.
    const bool is_new =
        is_empty ||
        first_names_.insert(page.keys.empty() ? 'p' + page.prefixes[0] : 'k' + page.keys[0]).second;
    check(is_new && query.empty_pages <= kMostEmptyPages, "never ends");

    for (const std::string& key : page.keys) {
      check(key.starts_with(query.prefix), "has keys from outside the folder");
      paths_.push_back(key.substr(root_.size()));
    }
    for (std::string& prefix : page.prefixes) {
      check(query.stops_at_folders && prefix.starts_with(root_) && prefix != root_,
            "has folders that were not asked for");
      paths_.push_back(prefix.substr(root_.size()));
      unasked_.push_back({.prefix = std::move(prefix)});
    }
    if (!page.next_token.empty()) {
      query.token = std::move(page.next_token);
      unasked_.push_back(std::move(query));
    }
  }

  const RemoteTarget& folder_;
  std::string root_;
  std::vector<Query> unasked_;
  std::deque<std::pair<Query, PendingAnswer>> asked_;
  std::set<std::string> first_names_;
  std::vector<std::string> paths_;
};

}  // namespace

S3Page parse_s3_page(std::string_view xml) {
  pugi::xml_document document;
  const bool is_xml =
      document.load_buffer(xml.data(), xml.size(),
                           pugi::parse_default | pugi::parse_ws_pcdata_single, pugi::encoding_utf8);
  const pugi::xml_node result = document.child("ListBucketResult");
  if (!is_xml || !result) {
    throw DataError("the server's answer is ",
                    is_markup(bytes_of(xml), "<html") ? "an HTML page, not an" : "not a whole",
                    " S3 listing. Check the endpoint");
  }
  const bool is_encoded = std::string_view(result.child_value("EncodingType")) == "url";
  S3Page page;
  for (const pugi::xml_node entry : result.children("Contents")) {
    page.keys.push_back(decode_s3_key(entry.child_value("Key"), is_encoded));
  }
  for (const pugi::xml_node entry : result.children("CommonPrefixes")) {
    page.prefixes.push_back(decode_s3_key(entry.child_value("Prefix"), is_encoded));
  }
  if (result.child("IsTruncated").text().as_bool()) {
    page.next_token = result.child_value("NextContinuationToken");
    if (page.next_token.empty()) {
      throw DataError(
          "the server's listing is incomplete, and does not say how to go on. It must support "
          "ListObjectsV2; or else give the files in a list");
    }
  }
  return page;
}

std::vector<std::string> list_s3_tree(const RemoteTarget& folder) {
  return S3Lister(folder).list();
}

}  // namespace stoker::operators
