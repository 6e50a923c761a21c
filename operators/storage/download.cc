#include <stoker/operators/storage/download.h>

#include <stoker/core/error.h>
#include <stoker/core/interrupt.h>

#include <utility>

namespace stoker::operators {
namespace {

constexpr std::chrono::milliseconds kPollInterval{50};

/// Several samples may share a download, and each adds its own context to what it catches.
[[noreturn]] void throw_copy(const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const DataError& error) {
    throw DataError(error.what());
  } catch (const ArgumentError& error) {
    throw ArgumentError(error.what());
  } catch (const OutOfMemoryError& error) {
    throw OutOfMemoryError(error.what());
  } catch (const Error& error) {
    throw Error(error.what());
  }
}

}  // namespace

void Download::succeed(std::string bytes) { finish(std::move(bytes), nullptr); }

void Download::fail(std::exception_ptr error) { finish({}, std::move(error)); }

void Download::finish(std::string bytes, std::exception_ptr error) {
  std::unique_lock lock(mutex_);
  size_ = std::ssize(bytes);
  bytes_ = std::move(bytes);
  error_ = std::move(error);
  is_done_ = true;
  const std::vector<std::function<void()>> waiting = std::exchange(waiting_, {});
  lock.unlock();
  finished_.notify_all();
  for (const std::function<void()>& then : waiting) {
    then();
  }
}

std::span<const std::byte> Download::bytes() {
  std::unique_lock lock(mutex_);
  while (!finished_.wait_for(lock, kPollInterval, [&] { return is_done_; })) {
    lock.unlock();
    poll_interrupt();
    lock.lock();
  }
  if (error_) {
    throw_copy(error_);
  }
  return std::as_bytes(std::span(bytes_));
}

void Download::when_done(std::function<void()> then) {
  std::unique_lock lock(mutex_);
  if (!is_done_) {
    waiting_.push_back(std::move(then));
    return;
  }
  lock.unlock();
  then();
}

}  // namespace stoker::operators
