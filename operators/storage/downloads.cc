#include <stoker/operators/storage/downloads.h>

#include <stoker/core/process.h>
#include <stoker/operators/storage/local_downloads.h>
#include <stoker/operators/storage/location.h>
#include <stoker/operators/storage/remote/remote.h>

#include <algorithm>
#include <tuple>
#include <unordered_map>

namespace stoker::operators {
namespace {

// Reading across a gap this small costs less than another request.
constexpr int64_t kLargestGap = int64_t{32} << 10;
// Several connections are faster than one, so merging stops here.
constexpr int64_t kLargestMerged = int64_t{2} << 20;

int64_t end_of(const Extent& extent) { return extent.offset + extent.size; }

/// The downloads that are alive, by location.
class DownloadTable {
 public:
  std::shared_ptr<Download> find(const Extent& wanted) {
    if (count_.load(std::memory_order_relaxed) == 0) {
      return nullptr;
    }
    const std::lock_guard lock(mutex_);
    const auto [first, last] = entries_.equal_range(wanted.location);
    for (auto entry = first; entry != last; ++entry) {
      const Extent& held = entry->second.address->extent();
      if (held.version == wanted.version && held.offset <= wanted.offset &&
          end_of(wanted) <= end_of(held)) {
        if (std::shared_ptr<Download> download = entry->second.download.lock()) {
          return download;
        }
      }
    }
    return nullptr;
  }

  std::shared_ptr<Download> add(Extent extent) {
    const std::shared_ptr<Download> download(new Download(std::move(extent)),
                                             [this](Download* dead) { remove(dead); });
    const std::lock_guard lock(mutex_);
    entries_.emplace(download->extent().location, Entry{download.get(), download});
    ++count_;
    return download;
  }

 private:
  struct Entry {
    /// Valid while the entry is in the table, even if `download` has expired.
    const Download* address;
    std::weak_ptr<Download> download;
  };

  void remove(const Download* dead) {
    const std::unique_ptr<const Download> owner(dead);
    const std::lock_guard lock(mutex_);
    const auto [first, last] = entries_.equal_range(dead->extent().location);
    const auto entry =
        std::find_if(first, last, [&](const auto& item) { return item.second.address == dead; });
    if (entry != last) {
      entries_.erase(entry);
      --count_;
    }
  }

  std::mutex mutex_;
  std::unordered_multimap<std::string_view, Entry> entries_;
  std::atomic<int64_t> count_ = 0;
};

bool can_merge(const Extent& earlier, const Extent& later) {
  return earlier.location == later.location && earlier.version == later.version &&
         later.offset <= end_of(earlier) + kLargestGap &&
         end_of(later) - earlier.offset <= std::max(kLargestMerged, earlier.size);
}

}  // namespace

Fetches start_downloads(std::vector<Extent> extents) {
  DownloadTable& table = per_process<DownloadTable>();
  Fetches fetches;
  std::vector<Extent> missing;
  for (Extent& extent : extents) {
    if (std::shared_ptr<Download> download = table.find(extent)) {
      fetches.push_back(std::move(download));
    } else if (!extent.version || (extent.size > 0 && extent.size <= kMaxSampleBytes)) {
      missing.push_back(std::move(extent));
    }
  }
  std::ranges::sort(missing, {},
                    [](const Extent& extent) { return std::tie(extent.location, extent.offset); });
  for (auto next = missing.begin(); next != missing.end();) {
    Extent merged = std::move(*next++);
    for (; next != missing.end() && can_merge(merged, *next); ++next) {
      merged.size = std::max(merged.size, end_of(*next) - merged.offset);
    }
    const std::shared_ptr<Download> download = table.add(std::move(merged));
    if (is_remote(download->extent().location)) {
      start_remote_download(download);
    } else {
      start_local_download(download);
    }
    fetches.push_back(download);
  }
  std::ranges::sort(fetches);
  fetches.erase(std::ranges::unique(fetches).begin(), fetches.end());
  return fetches;
}

std::shared_ptr<Download> find_download(const Extent& extent) {
  return per_process<DownloadTable>().find(extent);
}

}  // namespace stoker::operators
