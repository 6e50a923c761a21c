#include <stoker/operators/storage/remote/exchange_queue.h>

namespace stoker::operators {
namespace {

constexpr std::chrono::milliseconds kCheckInterval{50};
constexpr std::chrono::milliseconds kIdleInterval{1000};

}  // namespace

void ExchangeQueue::add(std::unique_ptr<Exchange> exchange) {
  ++added_;
  waiting_.emplace_hint(waiting_.end(), added_, Job{added_, std::move(exchange), nullptr});
}

void ExchangeQueue::step() {
  start_waiting();
  for (const auto [handle, code] : multi_.step(is_empty() ? kIdleInterval : kCheckInterval)) {
    end(handle, code);
  }
  if (Clock::now() >= next_check_) {
    end_stalled_and_unwanted();
    next_check_ = Clock::now() + kCheckInterval;
  }
}

void ExchangeQueue::start_waiting() {
  while (!pausing_.empty() && pausing_.begin()->first <= Clock::now()) {
    Job job = std::move(pausing_.extract(pausing_.begin()).mapped());
    const int64_t number = job.number;
    waiting_.emplace(number, std::move(job));
  }
  while (!waiting_.empty() &&
         std::ssize(active_) < waiting_.begin()->second.exchange->target().settings.connections) {
    Job job = std::move(waiting_.extract(waiting_.begin()).mapped());
    if (job.exchange->is_wanted()) {
      start(std::move(job));
    }
  }
}

void ExchangeQueue::start(Job job) {
  try {
    job.transfer = std::make_unique<CurlTransfer>(*job.exchange);
    multi_.limit_connections(job.exchange->target().settings.connections);
    multi_.add(job.transfer->handle());
  } catch (...) {
    job.exchange->fail(std::current_exception());
    return;
  }
  CURL* const handle = job.transfer->handle();
  active_.emplace(handle, std::move(job));
}

void ExchangeQueue::end(CURL* handle, CURLcode code) {
  const HttpEnding ending = active_.at(handle).transfer->ending(code);
  multi_.remove(handle);
  Job job = std::move(active_.extract(handle).mapped());
  {
    const auto lock = lock_curl();  // The handle may own a TLS session.
    job.transfer.reset();
  }
  if (job.exchange->is_wanted()) {
    if (const auto pause = job.exchange->conclude(ending)) {
      pausing_.emplace(Clock::now() + *pause, std::move(job));
    }
  }
}

void ExchangeQueue::end_stalled_and_unwanted() {
  const Clock::time_point now = Clock::now();
  std::vector<CURL*> handles;
  for (const auto& [handle, job] : active_) {
    if (!job.exchange->is_wanted() || job.transfer->is_stalled(now)) {
      handles.push_back(handle);
    }
  }
  for (CURL* const handle : handles) {
    end(handle, CURLE_OPERATION_TIMEDOUT);
  }
  std::erase_if(pausing_, [](const auto& entry) { return !entry.second.exchange->is_wanted(); });
}

void ExchangeQueue::fail_all(const char* cause) {
  const auto fail_each = [&](auto& jobs) {
    for (const auto& [key, job] : jobs) {
      job.exchange->fail(std::make_exception_ptr(Error(job.exchange->target().failure, cause)));
    }
    jobs.clear();
  };
  for (const auto& [handle, job] : active_) {
    multi_.remove(handle);
  }
  fail_each(active_);
  fail_each(pausing_);
  fail_each(waiting_);
}

}  // namespace stoker::operators
