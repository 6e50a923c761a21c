#pragma once

#include <stoker/pipeline/fetch.h>

#include <span>

namespace stoker {

/// While it lives, readers on this thread use `fetches`. So what was fetched serves only the batch
/// that it was fetched for, and neither old bytes nor old failures outlive that.
class FetchScope {
 public:
  explicit FetchScope(const Fetches& fetches);
  FetchScope(const FetchScope&) = delete;
  FetchScope& operator=(const FetchScope&) = delete;
  ~FetchScope();

  /// Empty outside any scope.
  static std::span<const std::shared_ptr<Fetch>> current();

 private:
  std::span<const std::shared_ptr<Fetch>> outer_;
};

}  // namespace stoker
