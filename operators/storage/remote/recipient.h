#pragma once

#include <stoker/operators/storage/extent.h>

#include <exception>
#include <functional>
#include <future>
#include <memory>

namespace stoker::operators {

/// What an exchange with a server brought.
struct Received {
  std::string bytes;
  FileVersion version;
  /// Whether the server allows keeping it, and any change to the file will show in its version.
  bool may_be_cached = false;
  /// Where it came from, after any redirects.
  std::string url;
};

/// Whoever waits for an exchange. At most one of the functions is called, once, on any thread.
struct Recipient {
  /// The exchange is abandoned when this expires.
  std::weak_ptr<const void> owner;
  std::function<void(Received)> succeed;
  std::function<void(std::exception_ptr)> fail;
};

/// A recipient that a thread can wait for. Destroying it abandons the exchange.
class PendingAnswer {
 public:
  Recipient recipient() const;

  /// Polls for interrupts, and throws what the exchange failed with.
  Received wait();

 private:
  std::shared_ptr<std::promise<Received>> promise_ = std::make_shared<std::promise<Received>>();
  std::future<Received> future_ = promise_->get_future();
};

}  // namespace stoker::operators
