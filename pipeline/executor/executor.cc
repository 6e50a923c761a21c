#include <stoker/pipeline/executor/batch_runner.h>
#include <stoker/pipeline/executor/executor.h>
#include <stoker/pipeline/executor/sample_runner.h>
#include <stoker/pipeline/gpu/gpu_call.h>

#include <algorithm>

namespace stoker {
namespace {

using Clock = std::chrono::steady_clock;

// Samples are grouped until a task takes this long, which hides the cost of handing it out.
constexpr int64_t kTaskNanoseconds = 50'000;

}  // namespace

Executor::Executor(const Graph& graph, const PipelineOptions& options)
    : batch_size_(options.batch_size),
      thread_count_(options.num_threads > 0 ? options.num_threads : available_cpus()),
      prefetch_depth_(options.prefetch_queue_depth),
      plan_(graph, *options.seed),
      schedule_(plan_, *options.seed, batch_size_),
      nanoseconds_per_sample_(plan_.stages.size()) {
  for (std::atomic<int64_t>& estimate : nanoseconds_per_sample_) {
    estimate = kTaskNanoseconds;
  }
  for (const int step : plan_.feeds) {
    feeds_.emplace_back(plan_.steps[step]);
  }
  const auto on_gpu = std::ranges::find_if(
      plan_.steps, [](const Plan::Step& step) { return step.node->is_on_gpu; });
  if (on_gpu != plan_.steps.end()) {
    try {
      device_ = gpu_.emplace(plan_, options.device_id, prefetch_depth_).device();
    } catch (...) {
      rethrow_with_context(on_gpu->node->label());
    }
  }
}

std::optional<Executor::Delivery> Executor::next(std::chrono::milliseconds patience) {
  const Clock::time_point deadline = Clock::now() + patience;
  std::unique_lock lock = lock_if_usable();
  start();
  require(!next_position_.rule || schedule_.steps_per_epoch(*next_position_.rule) > 0,
          "an epoch has no full batch; lower 'batch_size' or keep the last batch");
  while (in_flight_.empty() || !in_flight_.front()->is_done) {
    launch_batches(/*on_demand=*/true);
    check_nothing_starves();
    if (changed_.wait_until(lock, deadline) == std::cv_status::timeout) {
      return std::nullopt;
    }
    require(!is_closed_, "the pipeline was closed while waiting for a batch");
  }
  const Batch batch = std::move(in_flight_.front());
  in_flight_.pop_front();
  ++batches_delivered_;
  launch_batches(/*on_demand=*/false);
  lock.unlock();

  // Taken out, so that this thread decides when they are freed, and not the batch's last worker.
  std::vector<TensorList> lists = std::move(batch->lists);
  batch->fed.clear();
  batch->error.rethrow();
  Delivery delivery{{}, schedule_.valid_count(batch->position, batch->size)};
  for (auto output = plan_.outputs.begin(); output != plan_.outputs.end(); ++output) {
    const bool is_repeated =
        std::find(output + 1, plan_.outputs.end(), *output) != plan_.outputs.end();
    delivery.outputs.push_back(is_repeated ? lists[*output] : std::move(lists[*output]));
  }
  return delivery;
}

void Executor::prefetch() {
  const std::unique_lock lock = lock_if_usable();
  start();
  launch_batches(/*on_demand=*/false);
}

int64_t Executor::delivered_count() {
  const std::unique_lock lock = lock_if_usable();
  return batches_delivered_;
}

Fed Executor::prepare_feed(std::string_view name, const TensorList& batch, bool may_borrow,
                           GpuStream stream) const {
  if (!batch.device().is_gpu()) {
    return {may_borrow || batch.size() == 0 ? batch : batch.clone(buffers_)};
  }
  const Plan::Step& step = plan_.steps[plan_.feeds[find_named(plan_.feeds, name, "input")]];
  try {
    const GpuContext& source = shared_gpu(batch.device().index);
    source.order_after(source.hardware().record(stream));
    if (plan_.values[step.first_output].upload_stage < 0) {
      return {batch.to(Device{})};
    }
    require(batch.device() == device_, "was fed data on ", batch.device(),
            ", but the pipeline runs on ", device_, "; move the data, or change 'device_id'");
    return may_borrow ? Fed{.batch = batch, .ready = source.record()} : Fed{batch.clone()};
  } catch (...) {
    rethrow_with_context(step.node->label());
  }
}

void Executor::feed(std::vector<std::pair<std::string, Fed>> inputs) {
  const std::unique_lock lock = lock_if_usable();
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
  const std::unique_lock lock = lock_if_usable();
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
  const std::unique_lock lock = lock_if_usable();
  for (FeedQueue& feed : feeds_) {
    feed.remove_ends();
  }
}

const FeedArguments& Executor::feed_arguments(std::string_view name) const {
  return feeds_[find_named(plan_.feeds, name, "input")].arguments();
}

int64_t Executor::iterate_by_epoch(const EpochRule& rule) {
  const std::unique_lock lock = lock_if_usable();
  const BatchPosition reached = in_flight_.empty() ? next_position_ : in_flight_.front()->position;
  const int64_t epoch = reached.serial == 0 ? 0 : schedule_.pick(reached, rule.reader, 0).epoch;
  const int64_t steps = schedule_.steps_per_epoch(rule);
  const BatchPosition start{rule, epoch * steps * batch_size_};
  schedule_.check_shards_have_samples(start);
  for (; !in_flight_.empty(); in_flight_.pop_back()) {
    in_flight_.back()->error.cancel();
    for (size_t feed = 0; feed < feeds_.size(); ++feed) {
      feeds_[feed].put_back(in_flight_.back()->fed[feed]);
    }
  }
  next_position_ = start;
  changed_.notify_all();
  return steps;
}

int Executor::find_reader(std::string_view name) const {
  return find_named(plan_.readers, name, "reader");
}

void Executor::close() {
  std::call_once(closing_, [&] {
    std::unique_lock lock(mutex_);
    is_closed_ = true;
    for (const Batch& batch : in_flight_) {
      batch->error.cancel();
    }
    lock.unlock();
    changed_.notify_all();
    // Each hands jobs to the other, so the first must drop what it was given after it stopped.
    for (std::optional<ThreadPool>* threads : {&gpu_thread_, &pool_, &gpu_thread_}) {
      if (*threads) {
        (*threads)->stop();
      }
    }
    lock.lock();
    in_flight_.clear();
    for (FeedQueue& feed : feeds_) {
      feed.clear();
    }
    gpu_.reset();
    buffers_.stop_caching();
    scratch_buffers_.stop_caching();
  });
}

std::unique_lock<std::mutex> Executor::lock_if_usable() {
  require(!is_inherited(),
          "the pipeline was built before this process was forked; build it in the child, or start "
          "processes with \"spawn\"");
  std::unique_lock lock(mutex_);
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

void Executor::start() {
  if (!pool_) {
    schedule_.check_shards_have_samples(next_position_);
    if (gpu_) {
      gpu_thread_.emplace(1, scratch_buffers_);
    }
    pool_.emplace(thread_count_, scratch_buffers_);
  }
}

void Executor::launch_batches(bool on_demand) {
  if (!pool_ || (next_position_.rule && schedule_.steps_per_epoch(*next_position_.rule) == 0)) {
    return;
  }
  while (in_flight_.size() < prefetch_depth_) {
    const auto is_ready = [&](const FeedQueue& feed) {
      return feed.can_take(on_demand && in_flight_.empty());
    };
    if (!std::ranges::all_of(feeds_, is_ready)) {
      return;
    }
    const Batch batch = std::make_shared<BatchState>(plan_, schedule_, buffers_);
    for (FeedQueue& feed : feeds_) {
      batch->fed.push_back(feed.take());
    }
    batch->position = next_position_;
    const bool is_sized_by_feed = !next_position_.rule && !feeds_.empty() && !batch->fed[0].error;
    batch->size = is_sized_by_feed ? batch->fed[0].batch.size() : batch_size_;
    next_position_.serial += batch->size;
    in_flight_.push_back(batch);
    // Even the set-up is a job, so that the consumer's thread does none of it.
    const int64_t priority = batches_launched_++;
    pool_->submit({priority, 1, 1, [this, batch, priority](Worker& worker, int64_t, int64_t) {
                     buffers_.age();
                     scratch_buffers_.age();
                     batch->error.guard(0, [&] {
                       batch->begin();
                       if (gpu_) {
                         gpu_->begin(*batch);
                       }
                     });
                     run_from(batch, priority, 0, worker);
                   }});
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

void Executor::run_from(const Batch& batch, int64_t priority, size_t stage, Worker& worker) {
  for (; stage < plan_.stages.size() && !batch->error.stopped(); ++stage) {
    const Plan::Stage& planned = plan_.stages[stage];
    bool is_submitted = false;
    batch->error.guard(0, [&] {
      batch->begin_stage(planned);
      if (planned.kind == Plan::Stage::Kind::Batch) {
        run_batch_stage(*batch, planned, worker);
        batch->end_stage(planned);
        return;
      }
      if (planned.kind == Plan::Stage::Kind::Gpu) {
        gpu_->gather(*batch, stage, worker);
        submit_to_gpu(batch, priority, stage);
      } else {
        submit_samples(batch, priority, stage);
      }
      is_submitted = true;
    });
    if (is_submitted) {
      return;
    }
  }
  batch->samples.clear();
  batch->uploads.clear();
  {
    const std::lock_guard lock(mutex_);
    batch->is_done = true;
  }
  changed_.notify_all();
}

void Executor::submit_samples(const Batch& batch, int64_t priority, size_t stage) {
  const auto run = [this, batch, stage](Worker& worker, int64_t first, int64_t last) {
    const Clock::time_point start = Clock::now();
    std::optional<SampleRunner> runner;
    for (int64_t sample = first; sample < last; ++sample) {
      batch->error.guard(sample, [&] {
        if (!runner) {
          runner.emplace(*batch, plan_.stages[stage], worker);
        }
        runner->run(static_cast<int>(sample));
      });
    }
    const int64_t each = std::chrono::nanoseconds(Clock::now() - start).count() / (last - first);
    std::atomic<int64_t>& estimate = nanoseconds_per_sample_[stage];
    estimate.store((3 * estimate.load(std::memory_order_relaxed) + each) / 4 + 1,
                   std::memory_order_relaxed);
  };
  const auto then = [this, batch, priority, stage](Worker& worker) {
    if (!batch->error.stopped()) {
      batch->error.guard(0, [&] { batch->end_stage(plan_.stages[stage]); });
    }
    run_from(batch, priority, stage + 1, worker);
  };
  const int64_t even_share = (batch->size + thread_count_ - 1) / thread_count_;
  const int64_t grain =
      std::clamp<int64_t>(kTaskNanoseconds / nanoseconds_per_sample_[stage], 1, even_share);
  pool_->submit({priority, batch->size, grain, run, then});
}

void Executor::submit_to_gpu(const Batch& batch, int64_t priority, size_t stage) {
  const auto go_on = [this, batch, priority, stage](Worker& worker, int64_t, int64_t) {
    run_from(batch, priority, stage + 1, worker);
  };
  const auto run = [this, batch, priority, stage, go_on](Worker& worker, int64_t, int64_t) {
    batch->error.guard(0, [&] {
      gpu_->run(*batch, stage, worker);
      batch->end_stage(plan_.stages[stage]);
    });
    if (stage + 1 == plan_.stages.size()) {
      go_on(worker, 0, 1);  // Delivery must not wait for a thread of the pool to be free.
    } else {
      pool_->submit({priority, 1, 1, go_on});
    }
  };
  gpu_thread_->submit({priority, 1, 1, run});
}

}  // namespace stoker
