#include <stoker/operators/storage/remote/remote.h>

#include <stoker/core/error.h>
#include <stoker/core/warning.h>
#include <stoker/operators/storage/location.h>
#include <stoker/operators/storage/remote/cached_download.h>
#include <stoker/operators/storage/remote/exchanges.h>
#include <stoker/operators/storage/remote/s3_listing.h>
#include <stoker/operators/storage/remote/web_listing.h>

#include <algorithm>

namespace stoker::operators {
namespace {

RemoteTarget file_target(const std::string& location) {
  RemoteTarget target = remote_target(location, "read");
  if (target.s3 && target.s3->key.empty()) {
    throw DataError(target.failure, "it is a bucket, not a file");
  }
  return target;
}

Recipient recipient_of(const std::weak_ptr<Download>& weak) {
  return {weak,
          [weak](Received received) {
            if (const std::shared_ptr<Download> download = weak.lock()) {
              download->succeed(std::move(received.bytes));
            }
          },
          [weak](std::exception_ptr error) {
            if (const std::shared_ptr<Download> download = weak.lock()) {
              download->fail(std::move(error));
            }
          }};
}

void request_extent(const Extent& extent, Recipient recipient) {
  RemoteTarget target = file_target(extent.location);
  if (extent.version && (extent.offset < 0 || extent.size < 0 || extent.size > kMaxSampleBytes ||
                         extent.size > extent.version->size - extent.offset)) {
    throw DataError(target.failure, "it has ", extent.version->size, " bytes, and ", extent.size,
                    " from byte ", extent.offset, " on cannot be read at once");
  }
  if (extent.version && extent.size == 0) {
    recipient.succeed({});
  } else if (!target.settings.cache_folder.empty()) {
    request_through_cache(std::move(target), extent, std::move(recipient));
  } else if (extent.version) {
    request_range(std::move(target), *extent.version, extent.offset, extent.size,
                  std::move(recipient));
  } else {
    request_file(std::move(target), std::move(recipient));
  }
}

/// `join_location` would take such a key for another location, even for a local file.
bool leads_elsewhere(const std::string& path) {
  return path.starts_with('/') || path.starts_with("./") || is_remote(path) ||
         path.find('\0') != std::string::npos;
}

/// Leaves each file once, and of the folders only those with nothing in them.
void tidy_listing(const std::string& location, std::vector<std::string>& paths) {
  std::ranges::sort(paths);
  size_t kept = 0;
  int64_t odd = 0;
  for (size_t i = 0; i < paths.size(); ++i) {
    const std::string& path = paths[i];
    const bool is_folder = path.ends_with('/');
    if (path.empty() || (i + 1 < paths.size() && paths[i + 1].starts_with(path) &&
                         (is_folder || paths[i + 1] == path))) {
      continue;
    }
    if (leads_elsewhere(path)) {
      odd += is_folder ? 0 : 1;
    } else {
      paths[kept++].swap(paths[i]);
    }
  }
  paths.resize(kept);
  if (odd > 0) {
    warn({concat("passed over ", odd, " of the keys in \"", public_name(location),
                 "\", since they are not paths below it, as with a doubled slash")});
  }
}

}  // namespace

FileVersion remote_version(const std::string& location) {
  PendingAnswer answer;
  request_version(file_target(location), answer.recipient());
  return answer.wait().version;
}

void start_remote_download(const std::shared_ptr<Download>& download) {
  try {
    request_extent(download->extent(), recipient_of(download));
  } catch (...) {
    download->fail(std::current_exception());
  }
}

std::vector<std::string> list_remote_tree(const std::string& location) {
  std::vector<std::string> paths;
  try {
    paths = location.starts_with("s3://") ? list_s3_tree(remote_target(location, "list the folder"))
                                          : list_web_tree(location);
  } catch (const DataError& error) {
    throw ArgumentError(error.what());  // No sample is to blame.
  }
  tidy_listing(location, paths);
  return paths;
}

}  // namespace stoker::operators
