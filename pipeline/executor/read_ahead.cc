#include <stoker/pipeline/executor/read_ahead.h>

#include <algorithm>

namespace stoker {
namespace {

// Looking ahead stops at whichever comes first.
constexpr int64_t kSamplesAhead = 256;
constexpr int64_t kBytesAhead = int64_t{256} << 20;
// A whole file's size is known only when it has come, so the distance grows in steps.
constexpr int64_t kMostSamplesPerStep = 64;

bool fetches_ahead(const Plan::Step& step) {
  return step.reader >= 0 && step.op->reader_arguments()->fetch;
}

void append_fetches(const Plan::Step& reader, std::span<const int64_t> indices, Fetches& fetches) {
  std::ranges::move(reader.op->reader_arguments()->fetch(indices), std::back_inserter(fetches));
}

Fetches fetch_pending(const BatchState& batch, const Plan::Stage& stage) {
  Fetches fetches;
  std::vector<int64_t> indices(batch.pending.size());
  for (const int number : stage.runs) {
    if (const Plan::Step& step = batch.plan.steps[number]; fetches_ahead(step)) {
      std::ranges::transform(batch.pending, indices.begin(),
                             [&](int sample) { return batch.index(step.reader, sample); });
      append_fetches(step, indices, fetches);
    }
  }
  return fetches;
}

int64_t bytes_in(const Fetches& fetches) {
  int64_t bytes = 0;
  for (const std::shared_ptr<Fetch>& fetch : fetches) {
    bytes += fetch->size();
  }
  return bytes;
}

}  // namespace

std::shared_ptr<ReadAhead> ReadAhead::make_for(const Plan& plan) {
  return std::ranges::any_of(plan.steps, fetches_ahead) ? std::make_shared<ReadAhead>() : nullptr;
}

bool ReadAhead::Entry::is_for(const BatchOrder& order) const {
  return position.epoch == order.position().epoch &&
         position.consumed == order.position().consumed && size == order.size();
}

void ReadAhead::look_past(const BatchState& batch) {
  const std::lock_guard lock(mutex_);
  if (is_closed_ || batch.number < latest_) {
    return;
  }
  latest_ = batch.number;

  const auto forecast = entries_.find(batch.number);
  if (forecast == entries_.end() || !forecast->second.is_for(batch.order)) {
    entries_.erase(entries_.lower_bound(batch.number), entries_.end());
    add(batch.number, batch.order);
  }
  // The batch keeps the schedule alive for as long as these orders are used.
  const SchedulePtr schedule(SchedulePtr(), &batch.order.schedule());
  for (int64_t added = 0;
       added < batch.order.size() + kMostSamplesPerStep && wants_more(latest_);) {
    const auto& [number, last] = *entries_.rbegin();
    if (last.following.rule && steps_left(*schedule, last.following) == 0) {
      break;
    }
    const BatchOrder next(schedule, last.following, batch.order.size());
    add(number + 1, next);
    added += std::max(next.size(), 1);
  }
}

void ReadAhead::add(int64_t number, const BatchOrder& order) {
  Entry entry{order.position(), order.following(), order.size()};
  std::vector<int64_t> indices(order.size());
  for (int reader = 0; reader < order.schedule().reader_count(); ++reader) {
    if (fetches_ahead(order.schedule().reader(reader))) {
      for (int sample = 0; sample < order.size(); ++sample) {
        indices[sample] = order.index(reader, sample, /*attempt=*/0);
      }
      append_fetches(order.schedule().reader(reader), indices, entry.fetches);
    }
  }
  entries_.emplace(number, std::move(entry));
}

bool ReadAhead::wants_more(int64_t number) const {
  int64_t samples = 0;
  int64_t bytes = 0;
  // What has yet to come is taken to be as large as the last batch that has.
  int64_t typical = 0;
  for (const auto& [its_number, entry] : entries_) {
    const int64_t known = bytes_in(entry.fetches);
    typical = known > 0 ? known : typical;
    if (its_number > number) {
      samples += std::max(entry.size, 1);
      bytes += typical;
    }
  }
  return samples < kSamplesAhead && bytes < kBytesAhead && (typical > 0 || samples == 0);
}

std::optional<Fetches> ReadAhead::claim(const BatchState& batch) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(batch.number);
  if (found == entries_.end() || !found->second.is_for(batch.order) ||
      std::exchange(found->second.is_used, true)) {
    return std::nullopt;
  }
  return found->second.fetches;
}

void ReadAhead::when_fetched(const BatchState& batch, const Plan::Stage& stage, Continuation then) {
  const auto reads = [&](int step) { return fetches_ahead(batch.plan.steps[step]); };
  if (std::ranges::none_of(stage.runs, reads)) {
    then({});
    return;
  }
  std::optional<Fetches> claimed = claim(batch);
  const Fetches fetches = claimed ? *std::move(claimed) : fetch_pending(batch, stage);
  {
    const std::lock_guard lock(mutex_);
    if (is_closed_) {
      return;
    }
    Entry& entry = entries_[batch.number];
    entry.fetches = fetches;
    entry.is_used = true;
    entry.awaited = fetches.size() + 1;
    entry.then = std::move(then);
  }
  for (const std::shared_ptr<Fetch>& fetch : fetches) {
    fetch->when_done([weak = weak_from_this(), number = batch.number] {
      if (const std::shared_ptr<ReadAhead> self = weak.lock()) {
        self->count_down(number);
      }
    });
  }
  count_down(batch.number);
}

void ReadAhead::count_down(int64_t number) {
  // Held throughout, so that nothing goes on after `close` has returned.
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(number);
  if (found != entries_.end() && --found->second.awaited == 0) {
    std::exchange(found->second.then, nullptr)(found->second.fetches);
  }
}

void ReadAhead::end_batch(int64_t number) {
  std::unique_lock lock(mutex_);
  const auto ended = entries_.extract(number);
  lock.unlock();
}

void ReadAhead::close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  entries_.clear();
}

}  // namespace stoker
