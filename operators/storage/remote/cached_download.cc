#include <stoker/operators/storage/remote/cached_download.h>

#include <stoker/operators/storage/disk_threads.h>
#include <stoker/operators/storage/remote/disk_cache.h>
#include <stoker/operators/storage/remote/exchanges.h>

#include <algorithm>

namespace stoker::operators {
namespace {

/// Each step runs on a thread for the disk, so that neither the caller nor the network waits for
/// it.
class CachedDownload : public std::enable_shared_from_this<CachedDownload> {
 public:
  CachedDownload(RemoteTarget target, Extent extent, Recipient recipient)
      : target_(std::move(target)),
        extent_(std::move(extent)),
        recipient_(std::move(recipient)),
        entry_(target_) {}

  void start() { schedule(extent_.version ? &Self::find_range : &Self::find_file, {}); }

 private:
  using Self = CachedDownload;
  using Step = void (Self::*)(Received&);

  void schedule(Step step, Received received) {
    run_on_disk_thread([self = shared_from_this(), step, received = std::move(received)]() mutable {
      try {
        if (!self->recipient_.owner.expired()) {
          ((*self).*step)(received);
        }
      } catch (...) {
        self->recipient_.fail(std::current_exception());
      }
    });
  }

  Recipient then(Step step) {
    return {recipient_.owner,
            [self = shared_from_this(), step](Received received) {
              self->schedule(step, std::move(received));
            },
            recipient_.fail};
  }

  /// Whether the cache had the bytes.
  bool deliver_cached(const FileVersion& version, int64_t offset, int64_t size) {
    std::optional<std::string> bytes = entry_.read(version, offset, size);
    if (bytes) {
      recipient_.succeed({.bytes = std::move(*bytes), .version = version});
    }
    return bytes.has_value();
  }

  // A whole file is asked for as it is now, so the server must say which version that is.
  void find_file(Received& /*nothing*/) {
    if (entry_.exists()) {
      request_version(target_, then(&Self::find_version));
    } else {
      request_file(target_, then(&Self::keep_file));
    }
  }

  void find_version(Received& current) {
    const int64_t size = current.version.size;
    if (size == 0 || size > kMaxSampleBytes || !deliver_cached(current.version, 0, size)) {
      request_file(target_, then(&Self::keep_file));
    }
  }

  void keep_file(Received& file) {
    if (file.may_be_cached) {
      entry_.write(file.version, 0, file.bytes);
    }
    recipient_.succeed(std::move(file));
  }

  int64_t blocks_start() const { return extent_.offset - extent_.offset % CacheEntry::kBlockBytes; }

  void find_range(Received& /*nothing*/) {
    const FileVersion& version = *extent_.version;
    if (version.stamp == 0) {
      request_range(target_, version, extent_.offset, extent_.size, recipient_);
    } else if (!deliver_cached(version, extent_.offset, extent_.size)) {
      // Whole blocks, since the next epoch will cut the file into other ranges.
      const int64_t beyond = extent_.offset + extent_.size + CacheEntry::kBlockBytes - 1;
      const int64_t end = std::min(beyond - beyond % CacheEntry::kBlockBytes, version.size);
      request_range(target_, version, blocks_start(), end - blocks_start(),
                    then(&Self::keep_blocks));
    }
  }

  void keep_blocks(Received& blocks) {
    if (blocks.may_be_cached) {
      entry_.write(blocks.version, blocks_start(), blocks.bytes);
    }
    blocks.bytes.erase(0, extent_.offset - blocks_start()).resize(extent_.size);
    recipient_.succeed(std::move(blocks));
  }

  const RemoteTarget target_;
  const Extent extent_;
  const Recipient recipient_;
  const CacheEntry entry_;
};

}  // namespace

void request_through_cache(RemoteTarget target, const Extent& extent, Recipient recipient) {
  std::make_shared<CachedDownload>(std::move(target), extent, std::move(recipient))->start();
}

}  // namespace stoker::operators
