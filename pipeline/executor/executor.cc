#include <stoker/core/error_context.h>
#include <stoker/pipeline/executor/executor.h>
#include <stoker/pipeline/gpu/gpu_call.h>
#include <stoker/pipeline/order/checkpoint.h>

#include <algorithm>

namespace stoker {

Executor::Executor(const Graph& graph, const PipelineOptions& options)
    : batch_size_(options.batch_size),
      plan_(graph),
      prefetch_depth_(options.prefetch_queue_depth),
      schedule_(std::make_shared<const Schedule>(plan_, *options.seed, batch_size_)),
      bad_samples_(options.max_bad_samples),
      driver_(plan_, options, [this](BatchState& batch) { mark_done(batch); }) {
  for (const int step : plan_.feeds) {
    feeds_.emplace_back(plan_.steps[step]);
  }
  Listeners::look_for_profiler();
}

std::optional<Delivery> Executor::next(std::chrono::milliseconds patience) {
  Lock lock = lock_if_usable();
  require(!next_position_.is_for_loader(),
          "a Loader runs this pipeline, and would miss the batch; make another pipeline");
  return wait_for_batch(lock, patience) ? std::optional(deliver(lock)) : std::nullopt;
}

bool Executor::wait(std::chrono::milliseconds patience) {
  Lock lock = lock_if_usable();
  return wait_for_batch(lock, patience);
}

Delivery Executor::take() {
  Lock lock = lock_if_usable();
  require(!in_flight_.empty() && in_flight_.front()->is_done,
          "two threads used one Loader at once; give each its own");
  return deliver(lock);
}

void Executor::prefetch() {
  const Lock lock = lock_if_usable();
  start();
  launch_batches(/*on_demand=*/false);
}

int64_t Executor::delivered_count() {
  const Lock lock = lock_if_usable();
  return batches_delivered_;
}

BadSamples Executor::bad_samples() {
  const Lock lock = lock_unless_inherited();
  return bad_samples_.summary();
}

Fed Executor::prepare_feed(std::string_view name, const TensorList& batch, bool may_borrow,
                           GpuStream stream) const {
  if (!batch.device().is_gpu()) {
    return {may_borrow || batch.size() == 0 ? batch : batch.clone(buffers())};
  }
  const Plan::Step& step = plan_.steps[plan_.feeds[find_named(plan_.feeds, name, "input")]];
  try {
    const GpuContext& source = shared_gpu(batch.device().index);
    source.order_after(source.hardware().record(stream));
    if (plan_.values[step.first_output].upload_stage < 0) {
      return {batch.to(Device{})};
    }
    require(batch.device() == device(), "was fed data on ", batch.device(),
            ", but the pipeline runs on ", device(), "; move the data, or change 'device_id'");
    return may_borrow ? Fed{.batch = batch, .ready = source.record()} : Fed{batch.clone()};
  } catch (...) {
    rethrow_with_context(step.node->label());
  }
}

void Executor::feed(std::vector<std::pair<std::string, Fed>> inputs) {
  const Lock lock = lock_if_usable();
  for (const auto& [name, fed] : inputs) {
    feeds_[find_named(plan_.feeds, name, "input")].check(fed, batch_size_);
  }
  for (auto& [name, fed] : inputs) {
    feeds_[find_named(plan_.feeds, name, "input")].push(std::move(fed));
  }
  launch_batches(/*on_demand=*/false);
  if (in_flight_.empty()) {
    changed_.notify_all();
  }
}

std::vector<std::string> Executor::await_feeds(std::span<const std::string> names) {
  const Lock lock = lock_if_usable();
  std::vector<std::string> found;
  for (FeedQueue& feed : feeds_) {
    if (std::ranges::count(names, feed.node().name) > 0) {
      feed.set_blocking();
      found.push_back(feed.node().name);
    }
  }
  return found;
}

void Executor::resume() {
  const Lock lock = lock_if_usable();
  for (FeedQueue& feed : feeds_) {
    feed.remove_ends();
  }
  if (plan_.readers.empty()) {
    bad_samples_.begin_epoch();
  }
}

void Executor::drop_feeds(std::span<const std::string> names) {
  const Lock lock = lock_if_usable();
  start_over(reached());
  for (const std::string& name : names) {
    feeds_[find_named(plan_.feeds, name, "input")].clear();
  }
}

const FeedArguments& Executor::feed_arguments(std::string_view name) const {
  return feeds_[find_named(plan_.feeds, name, "input")].arguments();
}

ExternalQueue& Executor::externals() {
  check_not_inherited();
  return driver_.externals();
}

ExternalQueue& Executor::delegate(int depth) {
  const Lock lock = lock_if_usable();
  prefetch_depth_ = std::max(depth, 1);
  driver_.delegate();
  return driver_.delegation().requests();
}

int64_t Executor::iterate_by_epoch(const EpochRule& rule) {
  const Lock lock = lock_if_usable();
  const BatchPosition& before = reached();
  require(!before.is_for_loader(), "a Loader runs this pipeline already; make another pipeline");
  BatchPosition start{rule, before.epoch};
  if (is_restored_ && (before.epoch > 0 || before.consumed > 0)) {
    require(before.rule && before.rule->reader == rule.reader && !rule.is_for_loader,
            "the pipeline's checkpoint was not made by an iterator with this 'reader_name'; go on "
            "in the way that made it");
    start.consumed = before.consumed;
  } else if (!before.rule && before.consumed > 0) {
    start.epoch = schedule_->order(rule.reader).in_stream(before.consumed, batch_size_).epoch;
  }
  check_readers_fit(*schedule_, start);
  if (start.consumed > 0 && steps_left(*schedule_, start) == 0) {
    start = {rule, start.epoch + 1};
  }
  start_over(start);
  return steps_left(*schedule_, {rule, start.epoch});
}

BatchPosition Executor::position() {
  const Lock lock = lock_unless_inherited();
  return reached();
}

void Executor::seek(const BatchPosition& position) {
  const Lock lock = lock_if_usable();
  if (position.epoch != reached().epoch || position.consumed != reached().consumed) {
    start_over(position);
  }
}

void Executor::restore(std::string_view checkpoint, const std::optional<EpochRule>& loader_rule) {
  Resumption resumed = read_checkpoint(checkpoint, schedule(), may_adopt_seed_, loader_rule);
  check_readers_fit(*resumed.schedule, resumed.position);
  const Lock lock = lock_if_usable();
  require(loader_rule || !next_position_.is_for_loader(),
          "a Loader runs this pipeline; give it a checkpoint of its own");
  schedule_ = std::move(resumed.schedule);
  start_over(resumed.position);
  is_restored_ = true;
}

SchedulePtr Executor::schedule() {
  const Lock lock = lock_unless_inherited();
  return schedule_;
}

int Executor::find_reader(std::string_view name) const {
  return find_named(plan_.readers, name, "reader");
}

void Executor::close() {
  std::call_once(closing_, [&] {
    Lock lock(mutex_);
    is_closed_ = true;
    next_position_ = reached();  // A checkpoint can still be made.
    for (const BatchPtr& batch : in_flight_) {
      batch->error.cancel();
    }
    in_flight_.clear();
    for (FeedQueue& feed : feeds_) {
      feed.clear();
    }
    lock.unlock();
    changed_.notify_all();
    driver_.stop();
  });
}

void Executor::check_not_inherited() const {
  require(!is_inherited(),
          "the pipeline was built before this process was forked; build it in the child, or start "
          "processes with \"spawn\"");
}

Executor::Lock Executor::lock_unless_inherited() {
  check_not_inherited();
  return Lock(mutex_);
}

Executor::Lock Executor::lock_if_usable() {
  Lock lock = lock_unless_inherited();
  require(!is_closed_, "the pipeline is closed");
  return lock;
}

int Executor::find_named(std::span<const int> steps, std::string_view name,
                         std::string_view what) const {
  std::vector<std::string> names;
  for (int number = 0; number < std::ssize(steps); ++number) {
    const std::string& candidate = plan_.steps[steps[number]].node->name;
    if (!candidate.empty() && candidate == name) {
      return number;
    }
    if (!candidate.empty() && !candidate.starts_with("__")) {
      names.push_back(candidate);
    }
  }
  throw ArgumentError("no ", what, " that the pipeline's outputs use is called '", name, "'; ",
                      names.empty() ? "give it a 'name'" : concat("the names are ", names));
}

void Executor::mark_done(BatchState& batch) {
  Lock lock(mutex_);
  batch.is_done = true;
  const bool is_awaited = !in_flight_.empty() && in_flight_.front()->is_done;
  lock.unlock();
  if (is_awaited) {
    changed_.notify_all();
  }
}

void Executor::start() {
  if (!driver_.has_started()) {
    check_readers_fit(*schedule_, next_position_);
    driver_.start_threads();
  }
}

bool Executor::wait_for_batch(Lock& lock, std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  start();
  while (in_flight_.empty() || !in_flight_.front()->is_done) {
    require(!reached().rule || steps_left(*schedule_, reached()) > 0,
            "an epoch has no full batch; lower 'batch_size' or keep the last batch");
    launch_batches(/*on_demand=*/true);
    check_nothing_starves();
    if (patience.count() == 0) {
      return false;
    }
    const Span span({.activity = Activity::ConsumerWait,
                     .name = "wait for a batch",
                     .batch = in_flight_.empty() ? batches_launched_ : in_flight_.front()->number});
    if (changed_.wait_until(lock, deadline) == std::cv_status::timeout) {
      return false;
    }
    require(!is_closed_, "the pipeline was closed while waiting for a batch");
  }
  return true;
}

Delivery Executor::deliver(Lock& lock) {
  const BatchPtr batch = std::move(in_flight_.front());
  in_flight_.pop_front();
  ++batches_delivered_;
  is_restored_ = false;
  launch_batches(/*on_demand=*/false);
  batch->error.guard_last([&] { bad_samples_.add(batch->bad_samples); });
  lock.unlock();

  // Taken out, so that this thread decides when they are freed, and not the batch's last worker.
  Delivery delivery = std::move(batch->delivery);
  batch->fed.clear();
  batch->error.rethrow();
  return delivery;
}

void Executor::launch_batches(bool on_demand) {
  driver_.note_consumer_at(in_flight_.empty() ? batches_launched_ : in_flight_.front()->number);
  while (driver_.has_started() && in_flight_.size() < prefetch_depth_) {
    const auto is_ready = [&](const FeedQueue& feed) {
      return feed.can_take(on_demand && in_flight_.empty());
    };
    if (!std::ranges::all_of(feeds_, is_ready) ||
        (next_position_.rule && steps_left(*schedule_, next_position_) == 0)) {
      return;
    }
    std::vector<Fed> fed;
    fed.reserve(feeds_.size());
    for (FeedQueue& feed : feeds_) {
      fed.push_back(feed.take());
    }
    const int stream_size = fed.empty() || fed[0].error ? batch_size_ : fed[0].batch.size();
    const BatchPtr batch = std::make_shared<BatchState>(
        batches_launched_++, BatchOrder(schedule_, next_position_, stream_size), buffers());
    batch->fed = std::move(fed);
    next_position_ = batch->order.following();
    in_flight_.push_back(batch);
    driver_.launch(batch);
  }
}

void Executor::check_nothing_starves() const {
  if (!in_flight_.empty()) {
    return;
  }
  if (std::ranges::any_of(feeds_, &FeedQueue::is_at_end)) {
    throw EndOfData("a source has reached the end of its epoch");
  }
  for (const FeedQueue& feed : feeds_) {
    if (!feed.can_take(/*on_demand=*/true) && !feed.is_blocking()) {
      throw ArgumentError(feed.node().label(), ": has no data; call feed_input(\"",
                          feed.node().name, "\", ...) once for each run");
    }
  }
}

const BatchPosition& Executor::reached() const {
  return in_flight_.empty() ? next_position_ : in_flight_.front()->order.position();
}

void Executor::start_over(const BatchPosition& position) {
  next_position_ = position;
  for (; !in_flight_.empty(); in_flight_.pop_back()) {
    in_flight_.back()->error.cancel();
    for (size_t feed = 0; feed < feeds_.size(); ++feed) {
      feeds_[feed].put_back(in_flight_.back()->fed[feed]);
    }
  }
  driver_.externals().cancel();
  driver_.delegation().cancel();
  bad_samples_.begin_epoch();
  changed_.notify_all();
}

}  // namespace stoker
