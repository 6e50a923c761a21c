#include <stoker/operators/storage/remote/io_thread.h>

#include <stoker/core/process.h>
#include <stoker/operators/storage/remote/exchange_queue.h>

#include <pthread.h>

#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <thread>
#include <utility>
#include <vector>

namespace stoker::operators {
namespace {

// Servers close connections that are idle for much longer.
constexpr std::chrono::seconds kIoThreadIdleLife{20};
constexpr std::chrono::seconds kLongestWaitAtExit{2};
constexpr const char* kExiting = "the process is exiting";

/// The thread comes with the work, and leaves with its connections when there has been none for a
/// while.
class IoThread {
 public:
  void add(std::unique_ptr<Exchange> exchange) {
    std::unique_lock lock(mutex_);
    try {
      if (is_closed_) {
        throw Error(kExiting);
      }
      if (queue_ == nullptr) {
        start();
      }
      arrivals_.emplace_back();
    } catch (const std::exception& error) {
      lock.unlock();
      exchange->fail(std::make_exception_ptr(Error(exchange->target().failure, error.what())));
      return;
    }
    arrivals_.back() = std::move(exchange);
    if (arrivals_.size() == 1) {
      queue_->wake();
    }
  }

  void close() {
    std::unique_lock lock(mutex_);
    is_closed_ = true;
    if (queue_ != nullptr) {
      queue_->wake();
    }
    left_.wait_for(lock, kLongestWaitAtExit, [&] { return running_ == 0; });
    join_if_none_runs();
  }

 private:
  /// Only a join shows that the TLS library has freed what it keeps for a thread. At exit,
  /// libstdc++'s `notify_all_at_thread_exit` may have stopped working, and would keep the lock.
  void join_if_none_runs() {
    for (; running_ == 0 && !threads_.empty(); threads_.pop_back()) {
      threads_.back().join();
    }
  }

  void start() {
    join_if_none_runs();
    auto queue = std::make_unique<ExchangeQueue>();
    // The TLS library frees its state at exit, and the thread must be gone by then. That library
    // has registered its handler by now, and later handlers run first.
    if (!std::exchange(closes_at_exit_, true)) {
      std::atexit([] { per_process<IoThread>().close(); });
    }
    ExchangeQueue* const address = queue.get();
    threads_.emplace_back([this, queue = std::move(queue)]() mutable { run(std::move(queue)); });
    queue_ = address;
    ++running_;
  }

  void run(std::unique_ptr<ExchangeQueue> queue) {
    pthread_setname_np(pthread_self(), "stoker-network");
    // The TLS library writes to sockets that the other side may have closed.
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);

    auto last_busy = std::chrono::steady_clock::now();
    while (true) {
      try {
        const auto now = std::chrono::steady_clock::now();
        last_busy = queue->is_empty() ? last_busy : now;
        if (!take_arrivals(*queue, now - last_busy > kIoThreadIdleLife)) {
          break;
        }
        queue->step();
      } catch (const std::exception& error) {
        queue->fail_all(error.what());
      }
    }
    queue->fail_all(kExiting);
    queue.reset();

    const std::lock_guard lock(mutex_);
    --running_;
    left_.notify_all();
  }

  /// Returns whether the thread is to go on.
  bool take_arrivals(ExchangeQueue& queue, bool is_idle) {
    const std::lock_guard lock(mutex_);
    const bool goes_on = !is_closed_ && !(is_idle && arrivals_.empty());
    for (std::unique_ptr<Exchange>& exchange : std::exchange(arrivals_, {})) {
      queue.add(std::move(exchange));
    }
    if (!goes_on) {
      queue_ = nullptr;
    }
    return goes_on;
  }

  std::mutex mutex_;
  std::condition_variable left_;
  std::vector<std::unique_ptr<Exchange>> arrivals_;
  /// Of the thread that takes arrivals. An earlier one may still be leaving.
  ExchangeQueue* queue_ = nullptr;
  std::vector<std::thread> threads_;
  /// Those that will take the lock again.
  int running_ = 0;
  bool closes_at_exit_ = false;
  bool is_closed_ = false;
};

}  // namespace

void start_exchange(std::unique_ptr<Exchange> exchange) {
  per_process<IoThread>().add(std::move(exchange));
}

}  // namespace stoker::operators
