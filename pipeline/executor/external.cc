#include <stoker/pipeline/executor/external.h>

#include <limits>
#include <ranges>

namespace stoker {

std::optional<ExternalRequest> ExternalQueue::next(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [&] { return is_closed_ || find_ready() != nullptr; });
  require(!is_closed_, "the pipeline is closed");
  Progress* const ready = find_ready();
  return ready == nullptr ? std::nullopt : std::exchange(ready->request, std::nullopt);
}

bool ExternalQueue::is_wanted(int64_t ticket) {
  const std::lock_guard lock(mutex_);
  return find_unanswered(ticket) != nullptr;
}

void ExternalQueue::answer(int64_t ticket, ExternalAnswer answer) {
  // Held throughout, so that nothing goes on after `close` has returned.
  const std::lock_guard lock(mutex_);
  if (Progress* const progress = find_unanswered(ticket)) {
    std::exchange(progress->then, nullptr)(std::move(answer));
  }
}

void ExternalQueue::begin_batch(int64_t batch) {
  const std::lock_guard lock(mutex_);
  batches_.emplace(batch, Progress{});
}

void ExternalQueue::post(int64_t batch, int stage, ExternalRequest request, Continuation then) {
  std::unique_lock lock(mutex_);
  const auto found = batches_.find(batch);
  if (found == batches_.end()) {
    return;
  }
  request.ticket = ++last_ticket_;
  found->second = {std::max(found->second.stage, stage), last_ticket_, std::move(request),
                   std::move(then)};
  lock.unlock();
  changed_.notify_all();
}

void ExternalQueue::end_batch(int64_t batch) {
  const std::lock_guard lock(mutex_);
  batches_.erase(batch);
  if (find_ready() != nullptr) {
    changed_.notify_all();
  }
}

void ExternalQueue::cancel() {
  const std::lock_guard lock(mutex_);
  batches_.clear();
}

void ExternalQueue::close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  batches_.clear();
  changed_.notify_all();
}

ExternalQueue::Progress* ExternalQueue::find_ready() {
  int passed_by_earlier = std::numeric_limits<int>::max();
  for (Progress& progress : std::views::values(batches_)) {
    if (progress.request && progress.stage <= passed_by_earlier) {
      return &progress;
    }
    passed_by_earlier = std::min(passed_by_earlier, progress.stage - (progress.request ? 1 : 0));
  }
  return nullptr;
}

ExternalQueue::Progress* ExternalQueue::find_unanswered(int64_t ticket) {
  for (Progress& progress : std::views::values(batches_)) {
    if (progress.ticket == ticket && progress.then) {
      return &progress;
    }
  }
  return nullptr;
}

}  // namespace stoker
