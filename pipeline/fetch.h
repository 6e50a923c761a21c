#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace stoker {

/// Bytes on their way from slow storage. A reader finds them in memory while it is in a
/// `FetchScope`. When the last holder lets go, the transfer is abandoned.
class Fetch {
 public:
  virtual ~Fetch() = default;

  /// The memory that it takes, as far as that is known yet.
  virtual int64_t size() const = 0;

  /// Calls `then` once it has succeeded or failed: at once, or later on another thread. `then` must
  /// be quick, and must neither throw nor own this fetch.
  virtual void when_done(std::function<void()> then) = 0;
};

using Fetches = std::vector<std::shared_ptr<Fetch>>;

}  // namespace stoker
