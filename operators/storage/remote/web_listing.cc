#include <stoker/operators/storage/remote/web_listing.h>

#include <stoker/core/error.h>
#include <stoker/core/strings.h>
#include <stoker/core/warning.h>
#include <stoker/operators/storage/folder.h>
#include <stoker/operators/storage/location.h>
#include <stoker/operators/storage/remote/exchanges.h>
#include <stoker/operators/storage/remote/index_page.h>
#include <stoker/operators/storage/remote/refusal.h>

#include <algorithm>
#include <deque>
#include <unordered_set>
#include <utility>

namespace stoker::operators {
namespace {

// A server follows 40 symbolic links, so a loop of them shows before it gives up.
constexpr int64_t kDeepestWebFolder = 32;
constexpr size_t kMostWebFolders = size_t{1} << 22;
constexpr const char* kNoIndexRemedy =
    ". A folder can be read over HTTP only if the server lists it; turn that on, or name the files "
    "in a list";

class WebLister {
 public:
  explicit WebLister(const std::string& location) : location_(location) {}

  std::vector<std::string> list() {
    const int connections = read_remote_settings().connections;
    unasked_.emplace_back();
    while (!unasked_.empty() || !asked_.empty()) {
      // The deepest come first, so that loops reach the limit before they multiply.
      while (!unasked_.empty() && std::ssize(asked_) < connections) {
        ask(std::move(unasked_.back()));
        unasked_.pop_back();
      }
      Folder folder = std::move(asked_.front());
      asked_.pop_front();
      for (const std::string& entry : entries_of(folder)) {
        take(folder.path + entry);
      }
    }
    return std::move(paths_);
  }

 private:
  struct Folder {
    std::string path;
    std::string failure;
    PendingAnswer answer;
  };

  void ask(std::string path) {
    RemoteTarget target = remote_target(join_location(location_, path), "list the folder");
    asked_.push_back({std::move(path), target.failure, {}});
    request_page(std::move(target), asked_.back().answer.recipient());
  }

  std::vector<std::string> entries_of(Folder& folder) {
    Received page;
    try {
      page = folder.answer.wait();
    } catch (const DataError& error) {
      throw ArgumentError(error.what(), kNoIndexRemedy);
    } catch (const ForbiddenError& error) {
      throw Error(error.what(), kNoIndexRemedy);
    }
    try {
      std::vector<std::string> entries = parse_index_page(page.bytes, page.url);
      if (!looks_like_index(page.bytes) && !std::exchange(has_warned_, true)) {
        warn({concat('"', public_name(join_location(location_, folder.path)),
                     "\" seems to be an index.html, and not the server's own list of the folder. "
                     "Only the files that it links to are read")});
      }
      return entries;
    } catch (const DataError& error) {
      throw ArgumentError(folder.failure, error.what(), kNoIndexRemedy);
    }
  }

  void take(std::string path) {
    if (path.ends_with('/')) {
      if (std::ranges::any_of(split_text(path, '/'), is_clutter) || !folders_.insert(path).second) {
        return;
      }
      require(std::ranges::count(path, '/') <= kDeepestWebFolder, "cannot list the folder \"",
              public_name(location_), "\": its folders are nested more than ", kDeepestWebFolder,
              " deep, at ", excerpt(path),
              ". If a symbolic link on the server makes a loop, remove it");
      require(folders_.size() <= kMostWebFolders, "cannot list the folder \"",
              public_name(location_), "\": it has more than ", kMostWebFolders,
              " folders. Name the files in a list");
      unasked_.push_back(path);
    }
    paths_.push_back(std::move(path));
  }

  const std::string& location_;
  std::vector<std::string> unasked_;
  std::deque<Folder> asked_;
  std::unordered_set<std::string> folders_;
  std::vector<std::string> paths_;
  bool has_warned_ = false;
};

}  // namespace

std::vector<std::string> list_web_tree(const std::string& location) {
  return WebLister(location).list();
}

}  // namespace stoker::operators
