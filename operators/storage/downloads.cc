#include <stoker/operators/storage/downloads.h>

#include <stoker/operators/storage/disk_threads.h>
#include <stoker/operators/storage/input_file.h>
#include <stoker/operators/storage/location.h>
#include <stoker/operators/storage/remote/remote.h>
#include <stoker/pipeline/fetch_scope.h>
#include <stoker/pipeline/tracing/span.h>

#include <algorithm>
#include <tuple>

namespace stoker::operators {
namespace {

// Reading across a gap this small costs less than another request.
constexpr int64_t kLargestGap = int64_t{32} << 10;
// Several connections are faster than one, so merging stops here.
constexpr int64_t kLargestMerged = int64_t{2} << 20;

int64_t end_of(const Extent& extent) { return extent.offset + extent.size; }

auto place_of(const Extent& extent) { return std::tie(extent.location, extent.offset); }

/// Overlapping extents always merge, so that one download covers each of them.
bool can_merge(const Extent& earlier, const Extent& later) {
  return earlier.location == later.location && earlier.version == later.version &&
         later.offset <= end_of(earlier) + kLargestGap &&
         (later.offset < end_of(earlier) || end_of(later) - earlier.offset <= kLargestMerged);
}

void read_locally(Download& download) {
  const Extent& extent = download.extent();
  std::string bytes;
  try {
    InputFile file(extent.location);
    if (extent.version) {
      bytes.resize(extent.size);
      file.read_part(*extent.version, extent.offset, std::as_writable_bytes(std::span(bytes)));
    } else {
      bytes.resize(file.whole_size());
      file.read_all(std::as_writable_bytes(std::span(bytes)));
    }
  } catch (...) {
    download.fail(std::current_exception());
    return;
  }
  download.succeed(std::move(bytes));
}

/// The interval also ends if the download is abandoned.
void trace_download(Download& download) {
  const auto interval = std::make_shared<Interval>();
  interval->begin({.activity = Activity::Download, .name = "download"},
                  std::make_shared<const std::string>(public_name(download.extent().location)));
  download.when_done([interval] { interval->end(); });
}

class DownloadSet final : public Fetch {
 public:
  explicit DownloadSet(std::vector<Extent> extents) {
    std::erase_if(extents, [](const Extent& extent) {
      return extent.version && (extent.size <= 0 || extent.size > kMaxSampleBytes);
    });
    std::ranges::sort(extents, {}, place_of);
    for (auto next = extents.begin(); next != extents.end();) {
      Extent merged = std::move(*next++);
      for (; next != extents.end() && can_merge(merged, *next); ++next) {
        merged.size = std::max(merged.size, end_of(*next) - merged.offset);
      }
      const auto& download = downloads_.emplace_back(std::make_shared<Download>(std::move(merged)));
      if (is_traced()) {
        trace_download(*download);
      }
      if (is_remote(download->extent().location)) {
        start_remote_download(download);
      } else {
        run_on_disk_thread([weak = std::weak_ptr(download)] {
          if (const std::shared_ptr<Download> wanted = weak.lock()) {
            read_locally(*wanted);
          }
        });
      }
    }
  }

  std::shared_ptr<Download> find(const Extent& wanted) const {
    const auto after =
        std::ranges::upper_bound(downloads_, place_of(wanted), {},
                                 [](const auto& download) { return place_of(download->extent()); });
    if (after == downloads_.begin()) {
      return nullptr;
    }
    const Extent& held = (*std::prev(after))->extent();
    const bool covers = held.location == wanted.location && held.version == wanted.version &&
                        end_of(wanted) <= end_of(held);
    return covers ? *std::prev(after) : nullptr;
  }

  int64_t size() const override {
    int64_t bytes = 0;
    for (const std::shared_ptr<Download>& download : downloads_) {
      bytes += download->size();
    }
    return bytes;
  }

  void when_done(std::function<void()> then) override {
    struct Waiting {
      std::atomic<size_t> count;
      std::function<void()> then;
    };
    const auto waiting = std::make_shared<Waiting>(downloads_.size() + 1, std::move(then));
    const auto count_down = [waiting] {
      if (--waiting->count == 0) {
        waiting->then();
      }
    };
    for (const std::shared_ptr<Download>& download : downloads_) {
      download->when_done(count_down);
    }
    count_down();
  }

 private:
  /// By location and offset.
  std::vector<std::shared_ptr<Download>> downloads_;
};

}  // namespace

Fetches start_downloads(std::vector<Extent> extents) {
  return {std::make_shared<DownloadSet>(std::move(extents))};
}

std::shared_ptr<Download> find_download(const Extent& extent) {
  for (const std::shared_ptr<Fetch>& fetch : FetchScope::current()) {
    const auto* const downloads = dynamic_cast<const DownloadSet*>(fetch.get());
    if (std::shared_ptr<Download> found =
            downloads != nullptr ? downloads->find(extent) : nullptr) {
      return found;
    }
  }
  return nullptr;
}

}  // namespace stoker::operators
