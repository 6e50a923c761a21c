#pragma once

#include <stoker/operators/storage/remote/curl_multi.h>
#include <stoker/operators/storage/remote/curl_transfer.h>

#include <map>
#include <unordered_map>

namespace stoker::operators {

/// Runs exchanges, the oldest first and as many at once as their settings allow. Only `wake` may be
/// called from a second thread.
class ExchangeQueue {
 public:
  void add(std::unique_ptr<Exchange> exchange);
  bool is_empty() const { return waiting_.empty() && pausing_.empty() && active_.empty(); }

  /// Starts what it can, and waits a short while for the network.
  void step();
  void wake() const { multi_.wake(); }

  /// Fails and drops every exchange.
  void fail_all(const char* cause);

 private:
  using Clock = CurlTransfer::Clock;

  struct Job {
    /// Lower for those that were added earlier.
    int64_t number = 0;
    std::unique_ptr<Exchange> exchange;
    /// While it is active.
    std::unique_ptr<CurlTransfer> transfer;
  };

  void start_waiting();
  void start(Job job);
  void end(CURL* handle, CURLcode code);
  void end_stalled_and_unwanted();

  CurlMulti multi_;
  int64_t added_ = 0;
  std::map<int64_t, Job> waiting_;
  /// By when they go on. A pause does not take up a connection.
  std::multimap<Clock::time_point, Job> pausing_;
  std::unordered_map<CURL*, Job> active_;
  Clock::time_point next_check_;
};

}  // namespace stoker::operators
