#include "worker_pool.h"

#include <fcntl.h>
#include <poll.h>
#include <stoker/pipeline/tracing/span.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <limits>

namespace stoker::python {
namespace {

using Clock = std::chrono::steady_clock;

// One part to work on, and the next, so that a worker never waits for the pool.
constexpr size_t kPartsQueuedPerWorker = 2;
// A longer part hardly waits for the pool, and would lose more behind a slow sample.
constexpr double kMostSecondsPerQueuedPart = 2e-3;
// A shorter part is not worth waking another process for.
constexpr double kLeastSecondsPerPart = 500e-6;

int duplicate(int descriptor) {
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) {
    throw Error("the process has too many open files to start its workers; raise `ulimit -n`");
  }
  return copy;
}

}  // namespace

std::string WorkerTask::write(size_t first, size_t last) const {
  std::string bytes;
  const auto append = [&](const void* numbers, size_t count) {
    bytes.append(static_cast<const char*>(numbers), count * sizeof(int64_t));
  };
  append(&job, 1);
  append(&epoch, 1);
  append(indices.data() + first, last - first);
  append(seeds.data() + first, last - first);
  return bytes;
}

WorkerTask WorkerTask::read(std::string_view bytes) {
  const size_t size = (bytes.size() / sizeof(int64_t) - 2) / 2;
  WorkerTask task{0, 0, std::vector<int64_t>(size), std::vector<uint64_t>(size)};
  const auto take = [&](void* numbers, size_t count) {
    bytes.remove_prefix(bytes.copy(static_cast<char*>(numbers), count * sizeof(int64_t)));
  };
  take(&task.job, 1);
  take(&task.epoch, 1);
  take(task.indices.data(), size);
  take(task.seeds.data(), size);
  return task;
}

WorkerPool::WorkerPool(const std::vector<int>& sockets, const std::vector<std::vector<int>>& memory,
                       std::vector<std::string> labels)
    : labels_(std::move(labels)), workers_(sockets.size()) {
  for (size_t number = 0; number < sockets.size(); ++number) {
    workers_[number].socket = sockets[number];
    for (const int descriptor : memory.at(number)) {
      workers_[number].slots.push_back({std::make_unique<SharedBatch>(duplicate(descriptor))});
    }
  }
}

bool WorkerPool::submit(WorkOrder order) {
  require(!order.task.indices.empty() && order.task.indices.size() == order.task.seeds.size(),
          "an order needs samples, and a seed for each");
  const std::lock_guard lock(mutex_);
  if (is_stopped_) {
    return false;
  }
  const size_t parts = part_count(order);
  orders_.push_back({std::move(order), parts});
  dispatch();
  return true;
}

double WorkerPool::expected_seconds(const WorkOrder& order) const {
  const auto cost = seconds_per_sample_.find(order.task.job);
  return cost == seconds_per_sample_.end()
             ? std::numeric_limits<double>::infinity()
             : cost->second * static_cast<double>(order.task.indices.size());
}

size_t WorkerPool::part_count(const WorkOrder& order) const {
  if (order.worker) {
    return 1;
  }
  // With more orders under way, fewer parts of each keep the workers busy.
  const size_t needed = (2 * workers_.size() + orders_.size()) / (orders_.size() + 1);
  // No more parts than workers, so the oldest order always finds slots for all of them.
  const size_t most = std::min({needed, workers_.size(), order.task.indices.size()});
  const double worthwhile = expected_seconds(order) / kLeastSecondsPerPart;
  return static_cast<size_t>(std::clamp(worthwhile, 1.0, static_cast<double>(most)));
}

WorkerPool::Worker* WorkerPool::free_worker(const Pending& pending) {
  const WorkOrder& order = pending.order;
  const double seconds = expected_seconds(order) / static_cast<double>(pending.part_count);
  const size_t most_queued = seconds < kMostSecondsPerQueuedPart ? kPartsQueuedPerWorker : 1;
  Worker* best = nullptr;
  for (int number = 0; number < std::ssize(workers_); ++number) {
    Worker& worker = workers_[number];
    const bool has_room = worker.running.size() < most_queued &&
                          std::ranges::count(worker.slots, nullptr, &Slot::order) > 0;
    const auto load = [](const Worker& other) {
      return std::pair(other.running.size(), other.started);
    };
    if (has_room && order.worker.value_or(number) == number &&
        (best == nullptr || load(worker) < load(*best))) {
      best = &worker;
    }
  }
  return best;
}

void WorkerPool::start_part(Pending& pending, Worker& worker) {
  const auto slot = std::ranges::find(worker.slots, nullptr, &Slot::order);
  const size_t size = pending.order.task.indices.size();
  slot->first = size * pending.parts.size() / pending.part_count;
  slot->last = size * (pending.parts.size() + 1) / pending.part_count;
  slot->batch->clear();
  slot->batch->set_message(pending.order.task.write(slot->first, slot->last));
  slot->order = &pending;
  pending.parts.push_back(&*slot);
  if (worker.running.empty()) {
    worker.started = Clock::now();
  }
  worker.running.push_back(&*slot);
  // A failure means that the worker is gone, which `collect` finds out.
  const auto number = static_cast<char>(slot - worker.slots.begin());
  send(worker.socket, &number, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void WorkerPool::dispatch() {
  for (auto pending = orders_.begin(); pending != orders_.end() && !is_stopped_;) {
    const WorkOrder& order = pending->order;
    if (pending->parts.empty() && order.is_wanted && !order.is_wanted()) {
      pending = orders_.erase(pending);
      continue;
    }
    while (pending->parts.size() < pending->part_count) {
      Worker* const worker = free_worker(*pending);
      if (worker == nullptr) {
        break;
      }
      start_part(*pending, *worker);
    }
    if (pending->parts.size() < pending->part_count && !order.worker) {
      return;
    }
    ++pending;
  }
}

void WorkerPool::trace_part(int number, const Slot& slot) const {
  const WorkerTask& task = slot.order->order.task;
  record_since(std::chrono::nanoseconds(workers_[number].started.time_since_epoch()).count(),
               {.activity = stoker::Activity::Worker,
                .name = labels_.at(task.job),
                .index = task.indices[slot.first],
                .worker = number});
}

void WorkerPool::receive(int number, std::list<Pending>& finished) {
  Worker& worker = workers_[number];
  std::array<char, kPartsQueuedPerWorker> turns{};
  const ssize_t count = recv(worker.socket, turns.data(), turns.size(), MSG_DONTWAIT);
  if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) {
    lost_worker_ = lost_worker_.value_or(number);
  }
  for (ssize_t turn = 0; turn < count && !worker.running.empty(); ++turn) {
    const Slot& slot = *worker.running.front();
    Pending& pending = *slot.order;
    worker.running.pop_front();
    ++worker.finished_parts;
    if (is_traced()) {
      trace_part(number, slot);
    }

    const Clock::time_point now = Clock::now();
    const std::chrono::duration<double> taken = now - std::exchange(worker.started, now);
    const double cost = taken.count() / static_cast<double>(slot.last - slot.first);
    double& average = seconds_per_sample_.try_emplace(pending.order.task.job, cost).first->second;
    average += (cost - average) / 4;

    if (++pending.finished_parts == pending.part_count) {
      const auto is_it = [&](const Pending& other) { return &other == &pending; };
      finished.splice(finished.end(), orders_, std::ranges::find_if(orders_, is_it));
    }
  }
}

WorkResult WorkerPool::gather(const Pending& pending) const {
  WorkResult result{pending.order.task.job, pending.order.ticket};
  try {
    std::vector<SharedBatch*> parts;
    for (const Slot* slot : pending.parts) {
      parts.push_back(slot->batch.get());
      if (const std::string_view message = slot->batch->message(); !message.empty()) {
        result.messages.emplace_back(slot->first, message);
      }
      if (slot->batch->is_cut()) {
        break;
      }
    }
    result.outputs = SharedBatch::gather(parts, pending.order.output_count, buffers_);
  } catch (...) {
    result.error = std::current_exception();
  }
  return result;
}

std::vector<WorkResult> WorkerPool::collect(std::chrono::milliseconds patience) {
  std::vector<pollfd> sockets;
  sockets.reserve(workers_.size());
  for (const Worker& worker : workers_) {
    sockets.push_back({worker.socket, POLLIN, 0});
  }
  std::vector<WorkResult> results;
  const Clock::time_point deadline = Clock::now() + patience;
  while (results.empty() && !lost_worker()) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    if (left.count() <= 0 ||
        poll(sockets.data(), sockets.size(), static_cast<int>(left.count())) <= 0) {
      break;
    }
    std::list<Pending> finished;
    std::unique_lock lock(mutex_);
    for (int number = 0; number < std::ssize(sockets); ++number) {
      if (sockets[number].revents != 0) {
        receive(number, finished);
      }
    }
    dispatch();
    lock.unlock();

    for (const Pending& pending : finished) {
      WorkResult result = gather(pending);
      lock.lock();
      for (Slot* slot : pending.parts) {
        slot->order = nullptr;
      }
      dispatch();
      lock.unlock();
      if (pending.order.deliver && result.messages.empty() && !result.error) {
        pending.order.deliver(std::move(result.outputs));
      } else {
        results.push_back(std::move(result));
      }
    }
  }
  return results;
}

std::optional<int> WorkerPool::lost_worker() {
  const std::lock_guard lock(mutex_);
  return lost_worker_;
}

std::vector<std::optional<WorkerPool::Activity>> WorkerPool::activities() {
  const std::lock_guard lock(mutex_);
  std::vector<std::optional<Activity>> activities(workers_.size());
  for (size_t number = 0; number < workers_.size() && !is_stopped_; ++number) {
    const Worker& worker = workers_[number];
    if (!worker.running.empty()) {
      const Slot& slot = *worker.running.front();
      const WorkerTask& task = slot.order->order.task;
      const int64_t finished = slot.batch->finished_count();
      const size_t place = std::min(slot.first + static_cast<size_t>(finished), slot.last - 1);
      activities[number] = {{worker.finished_parts, finished}, task.job, task.indices[place]};
    }
  }
  return activities;
}

std::vector<std::pair<int64_t, int64_t>> WorkerPool::stop() {
  const std::lock_guard lock(mutex_);
  is_stopped_ = true;
  std::vector<std::pair<int64_t, int64_t>> unfinished;
  for (const Pending& pending : orders_) {
    unfinished.emplace_back(pending.order.task.job, pending.order.ticket);
  }
  return unfinished;
}

void WorkerPool::discard() {
  const std::lock_guard lock(mutex_);
  is_stopped_ = true;
  for (const Worker& worker : workers_) {
    for (const Slot& slot : worker.slots) {
      slot.batch->discard();
    }
  }
  workers_.clear();
  orders_.clear();
  buffers_.stop_caching();
}

}  // namespace stoker::python
