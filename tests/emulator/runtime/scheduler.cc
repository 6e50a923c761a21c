#include "emulator/runtime/scheduler.h"

#include <chrono>
#include <thread>

#include "emulator/runtime/errors.h"

namespace stoker::emulator {
namespace {

constexpr int kRefusedQueries = 3;
constexpr std::chrono::milliseconds kHostFunctionDelay{50};
// Work that nobody waits for is run once this much has been queued behind it, to bound memory.
constexpr OperationId kMaxBacklog = 1024;

}  // namespace

Scheduler::Entry& Scheduler::add(Stream& stream, std::string name, Work work) {
  if (oldest_queued() + kMaxBacklog <= newest_) {
    const Entry& oldest = queue_.begin()->second;
    advance({{oldest.stream, oldest.id}});
  }
  drop_finished(stream.clock);
  const OperationId id = ++newest_;
  Entry& entry = queue_[id] = {{id, stream.id, std::move(name), stream.clock}, std::move(work)};
  stream.clock[stream.id] = id;
  return entry;
}

void Scheduler::enqueue(Stream& stream, std::string name, Work work) {
  add(stream, std::move(name), std::move(work));
}

void Scheduler::enqueue_host_function(Stream& stream, std::function<void()> function) {
  Entry& entry = add(stream, "a host function", nullptr);
  ++host_functions_;
  std::thread([this, &entry, function = std::move(function)] {
    run_host_function(entry, function);
  }).detach();
}

void Scheduler::run_host_function(Entry& entry, const std::function<void()>& function) {
  std::unique_lock lock(mutex_);
  host_function_changed_.wait_for(lock, kHostFunctionDelay, [&] { return entry.is_awaited; });
  wait(entry.after);
  lock.unlock();
  function();
  lock.lock();
  queue_.erase(OperationId{entry.id});
  --host_functions_;
  host_function_changed_.notify_all();
}

void Scheduler::wait(Clock clock) {
  drop_finished(clock);
  host_function_changed_.wait(mutex_, [&] { return advance(clock); });
}

void Scheduler::wait_for_all() {
  Clock all;
  for (const auto& [id, entry] : queue_) {
    all[entry.stream] = id;
  }
  wait(std::move(all));
}

bool Scheduler::query(Marker& marker) {
  drop_finished(marker.clock);
  const bool is_reached =
      marker.clock.empty() || (++marker.refused_queries > kRefusedQueries && advance(marker.clock));
  if (is_reached) {
    marker.refused_queries = 0;
  }
  return is_reached;
}

void Scheduler::drop_finished(Clock& clock) const {
  std::erase_if(clock, [&](const auto& last) { return !queue_.contains(last.second); });
}

bool Scheduler::advance(const Clock& clock) {
  for (auto position = queue_.begin(); position != queue_.end();) {
    Entry& entry = position->second;
    if (!entry.is_covered_by(clock)) {
      ++position;
    } else if (entry.work) {
      run(entry);
      position = queue_.erase(position);
      races_.forget_before(oldest_queued());
    } else {
      if (!entry.is_awaited) {
        host_function_changed_.notify_all();
      }
      entry.is_awaited = true;
      return false;
    }
  }
  return true;
}

const Operation* Scheduler::find_unordered(const Operation& operation) const {
  for (const auto& [id, entry] : queue_) {
    if (id != operation.id && !operation.is_covered_by(entry.after)) {
      return &entry;
    }
  }
  return races_.find_unordered(operation);
}

void Scheduler::run(const Entry& entry) {
  const Operation* unordered = find_unordered(entry);
  Footprint footprint(unordered != nullptr);
  try {
    entry.work(footprint);
  } catch (const Fault& fault) {
    const std::string hint = unordered ? "\nIt is not ordered with " + describe(*unordered) : "";
    fail("On stream " + hex(entry.stream) + ": " + fault.what() + hint);
  }
  try {
    races_.record(entry, std::move(footprint), newest_, memory_);
  } catch (const Fault& fault) {
    fail(fault.what());
  }
}

}  // namespace stoker::emulator
