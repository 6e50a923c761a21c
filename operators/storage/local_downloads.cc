#include <stoker/operators/storage/local_downloads.h>

#include <stoker/core/process.h>
#include <stoker/operators/storage/input_file.h>

#include <deque>
#include <system_error>
#include <thread>

namespace stoker::operators {
namespace {

constexpr int kMostThreads = 32;
constexpr std::chrono::seconds kIdleLife{1};

void transfer(Download& download) {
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

/// Its threads come with the work, and leave when there has been none for a while.
class ReadingThreads {
 public:
  void add(const std::shared_ptr<Download>& download) {
    std::unique_lock lock(mutex_);
    if (std::ssize(queue_) >= idle_ && count_ < kMostThreads) {
      try {
        std::thread([this] { work(); }).detach();
        ++count_;
      } catch (const std::system_error&) {
        if (count_ == 0) {
          lock.unlock();
          transfer(*download);
          return;
        }
      }
    }
    queue_.emplace_back(download);
    changed_.notify_one();
  }

 private:
  void work() {
    std::unique_lock lock(mutex_);
    while (true) {
      ++idle_;
      const bool has_work = changed_.wait_for(lock, kIdleLife, [&] { return !queue_.empty(); });
      --idle_;
      if (!has_work) {
        --count_;
        return;
      }
      const std::weak_ptr<Download> next = std::move(queue_.front());
      queue_.pop_front();
      lock.unlock();
      if (const std::shared_ptr<Download> download = next.lock()) {
        transfer(*download);
      }
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::weak_ptr<Download>> queue_;
  int count_ = 0;
  int idle_ = 0;
};

}  // namespace

void start_local_download(const std::shared_ptr<Download>& download) {
  per_process<ReadingThreads>().add(download);
}

}  // namespace stoker::operators
