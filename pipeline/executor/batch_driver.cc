#include <stoker/core/error_context.h>
#include <stoker/core/process.h>
#include <stoker/pipeline/executor/bad_samples.h>
#include <stoker/pipeline/executor/batch_driver.h>
#include <stoker/pipeline/executor/batch_runner.h>
#include <stoker/pipeline/executor/external_stage.h>
#include <stoker/pipeline/executor/handover.h>
#include <stoker/pipeline/executor/read_ahead.h>
#include <stoker/pipeline/executor/sample_runner.h>
#include <stoker/pipeline/fetch_scope.h>

#include <algorithm>

namespace stoker {
namespace {

using Clock = std::chrono::steady_clock;
using Kind = Plan::Stage::Kind;

// Samples are grouped until a task takes this long, which hides the cost of handing it out.
constexpr int64_t kTaskNanoseconds = 50'000;
// A shorter one is not worth waking a thread for, even if that leaves some idle.
constexpr int64_t kLeastTaskNanoseconds = 10'000;
// Many delegates need many batches under way, but only so many may hold device memory.
constexpr int64_t kMostDelegatedOnGpu = 4;

template <class Work>
void submit_one(ThreadPool& pool, const BatchState& batch, Work work) {
  pool.submit({batch.number, 1, 1,
               [work = std::move(work)](Worker& worker, int64_t, int64_t) { work(worker); }});
}

Subject part_of_batch(Activity activity, const BatchState& batch, std::string_view name,
                      std::optional<size_t> stage = {}) {
  return {.activity = activity,
          .name = name,
          .stage = stage ? static_cast<int>(*stage) : Subject::kNone,
          .batch = batch.number};
}

/// For a stage of one step.
Subject step_of_batch(Activity activity, const BatchState& batch, const Plan::Stage& stage) {
  return {.activity = activity,
          .node = batch.plan.steps[stage.steps.front()].node.get(),
          .batch = batch.number};
}

}  // namespace

BatchDriver::BatchDriver(const Plan& plan, const PipelineOptions& options,
                         std::function<void(BatchState&)> on_done, Role role)
    : plan_(plan),
      role_(role),
      stage_count_(role == Role::Delegate ? delegated_stage_count(plan) : plan.stages.size()),
      thread_count_(options.num_threads > 0 ? options.num_threads : available_cpus()),
      on_error_(options.on_error),
      on_done_(std::move(on_done)),
      nanoseconds_per_sample_(plan.stages.size()),
      read_ahead_(ReadAhead::make_for(plan)) {
  check_policy_fits(plan, on_error_);
  for (std::atomic<int64_t>& estimate : nanoseconds_per_sample_) {
    estimate = kTaskNanoseconds;
  }
  const auto on_gpu =
      std::ranges::find_if(plan.steps, [](const Plan::Step& step) { return step.node->is_on_gpu; });
  if (on_gpu != plan.steps.end() && role != Role::Delegate) {
    try {
      device_ = gpu_.emplace(plan, options.device_id, options.prefetch_queue_depth).device();
    } catch (...) {
      rethrow_with_context(on_gpu->node->label());
    }
  }
}

void BatchDriver::start_threads() {
  if (gpu_) {
    gpu_thread_.emplace(1, scratch_buffers_, "stoker-gpu");
  }
  pool_.emplace(thread_count_, scratch_buffers_);
}

void BatchDriver::launch(const BatchPtr& batch) {
  batch->life.begin(part_of_batch(Activity::Batch, *batch, "batch"));
  externals_.begin_batch(batch->number);
  // Even the set-up is a job, so that the consumer's thread does none of it.
  submit_one(*pool_, *batch, [this, batch](Worker& worker) {
    const Span span(part_of_batch(Activity::Executor, *batch, "set up"));
    buffers_.age();
    scratch_buffers_.age();
    batch->error.guard(0, [&] {
      const Role role = role_;
      if (role != Role::Delegate) {
        batch->choose_members();
      }
      // A delegate does not know which batch it gets next.
      if (read_ahead_ && role == Role::Whole) {
        read_ahead_->look_past(*batch);
      }
    });
    begin(batch, worker);
  });
}

void BatchDriver::note_consumer_at(int64_t batch) {
  if (device_.is_gpu() && role_ == Role::Delegator) {
    delegation_.admit_before(batch + kMostDelegatedOnGpu);
  }
}

void BatchDriver::stop() {
  externals_.close();
  delegation_.close();
  if (read_ahead_) {
    read_ahead_->close();
  }
  // Each hands jobs to the other, so the first must drop what it was given after it stopped.
  for (std::optional<ThreadPool>* threads : {&gpu_thread_, &pool_, &gpu_thread_}) {
    if (*threads) {
      (*threads)->stop();
    }
  }
  gpu_.reset();
  buffers_.stop_caching();
  scratch_buffers_.stop_caching();
}

void BatchDriver::begin(const BatchPtr& batch, Worker& worker) {
  bool is_away = false;
  if (!batch->error.stopped()) {
    batch->error.guard(0, [&] {
      batch->begin();
      if (role_ == Role::Delegator) {
        hand_over(batch);
        is_away = true;
      } else if (gpu_) {
        gpu_->begin(*batch);
      }
    });
  }
  if (!is_away) {
    run_from(batch, 0, worker);
  }
}

void BatchDriver::hand_over(const BatchPtr& batch) {
  const auto then = [this, batch](ExternalAnswer answer) {
    batch->wait.end();
    const auto kept = std::make_shared<ExternalAnswer>(std::move(answer));
    submit_one(*pool_, *batch, [this, batch, kept](Worker& worker) {
      const Span span(part_of_batch(Activity::Executor, *batch, "take from an actor"));
      delegation_.end(batch->number);
      batch->error.guard(0, [&] {
        if (gpu_) {
          gpu_->begin(*batch);
        }
        read_result(std::move(*kept), *batch);
      });
      run_from(batch, delegated_stage_count(plan_), worker);
    });
  };
  TensorList request = write_request(*batch);
  batch->wait.begin(part_of_batch(Activity::StorageWait, *batch, "wait for an actor"));
  delegation_.post(batch->number, std::move(request), then);
}

void BatchDriver::run_from(const BatchPtr& batch, size_t stage, Worker& worker) {
  for (; stage < stage_count_ && !batch->error.stopped(); ++stage) {
    const Plan::Stage& planned = plan_.stages[stage];
    bool is_submitted = false;
    batch->error.guard(0, [&] {
      batch->begin_stage(planned);
      if (batch->pending.empty()) {
        batch->end_stage(planned);
        return;
      }
      if (planned.kind == Kind::Batch) {
        const Span span(step_of_batch(Activity::BatchOperator, *batch, planned));
        run_batch_stage(*batch, planned, worker);
        batch->end_stage(planned);
        return;
      }
      if (planned.kind == Kind::Gpu) {
        const Span span(part_of_batch(Activity::Executor, *batch, "gather for stage", stage));
        gpu_->gather(*batch, stage, worker);
        submit_to_gpu(batch, stage);
      } else {
        submit_pending(batch, stage);
      }
      is_submitted = true;
    });
    if (is_submitted) {
      return;
    }
  }
  if (!batch->error.stopped()) {
    batch->error.guard(0, [&] {
      if (role_ == Role::Delegate) {
        batch->delivery.outputs = {write_result(*batch)};
      } else {
        batch->finish(worker);
      }
    });
  }
  batch->release();
  externals_.end_batch(batch->number);
  if (read_ahead_) {
    read_ahead_->end_batch(batch->number);
  }
  batch->life.end();
  on_done_(*batch);
}

void BatchDriver::submit_pending(const BatchPtr& batch, size_t stage) {
  if (plan_.stages[stage].kind == Kind::External) {
    submit_request(batch, stage);
  } else if (read_ahead_) {
    batch->wait.begin(part_of_batch(Activity::StorageWait, *batch, "wait for storage"));
    read_ahead_->when_fetched(*batch, plan_.stages[stage],
                              [this, batch, stage](const Fetches& fetches) {
                                batch->wait.end();
                                submit_samples(batch, stage, fetches);
                              });
  } else {
    submit_samples(batch, stage, {});
  }
}

void BatchDriver::submit_samples(const BatchPtr& batch, size_t stage, const Fetches& fetches) {
  const auto run = [this, batch, stage, fetches](Worker& worker, int64_t first, int64_t last) {
    const Span span(part_of_batch(Activity::Stage, *batch, "stage", stage));
    const FetchScope scope(fetches);
    const Clock::time_point start = Clock::now();
    std::optional<SampleRunner> runner;
    for (const int sample : std::span(batch->pending).subspan(first, last - first)) {
      batch->error.guard(sample, [&] {
        if (!runner) {
          runner.emplace(*batch, plan_.stages[stage], worker);
        }
        try {
          runner->run(sample);
        } catch (const DataError& error) {
          if (on_error_ == OnError::Raise) {
            throw;
          }
          batch->members[sample].failure = error.what();
        }
      });
    }
    const int64_t each = std::chrono::nanoseconds(Clock::now() - start).count() / (last - first);
    std::atomic<int64_t>& estimate = nanoseconds_per_sample_[stage];
    estimate.store((3 * estimate.load(std::memory_order_relaxed) + each) / 4 + 1,
                   std::memory_order_relaxed);
  };
  const auto then = [this, batch, stage](Worker& worker) { end_pass(batch, stage, worker); };
  const int64_t count = std::ssize(batch->pending);
  const int64_t even_share = (count + thread_count_ - 1) / thread_count_;
  const int64_t expected = nanoseconds_per_sample_[stage];
  const int64_t grain = std::max({int64_t{1}, kLeastTaskNanoseconds / expected,
                                  std::min(kTaskNanoseconds / expected, even_share)});
  pool_->submit({batch->number, count, grain, run, then});
}

void BatchDriver::submit_request(const BatchPtr& batch, size_t stage) {
  const auto then = [this, batch, stage](ExternalAnswer answer) {
    batch->wait.end();
    const auto kept = std::make_shared<ExternalAnswer>(std::move(answer));
    submit_one(*pool_, *batch, [this, batch, stage, kept](Worker& worker) {
      batch->error.guard(0, [&] { take_answer(*batch, plan_.stages[stage], std::move(*kept)); });
      end_pass(batch, stage, worker);
    });
  };
  batch->wait.begin(step_of_batch(Activity::PythonWait, *batch, plan_.stages[stage]));
  externals_.post(batch->number, static_cast<int>(stage), make_request(*batch, plan_.stages[stage]),
                  then);
}

void BatchDriver::end_pass(const BatchPtr& batch, size_t stage, Worker& worker) {
  const Span span(part_of_batch(Activity::Executor, *batch, "after stage", stage));
  Recovery recovery = Recovery::None;
  if (!batch->error.stopped()) {
    batch->error.guard(0, [&] {
      const Recovery needed = recover(*batch, stage, on_error_);
      if (needed == Recovery::None) {
        batch->end_stage(plan_.stages[stage]);
      } else if (needed == Recovery::RedoPending) {
        submit_pending(batch, stage);
      }
      recovery = needed;
    });
  }
  if (recovery == Recovery::None) {
    run_from(batch, stage + 1, worker);
  } else if (recovery == Recovery::Restart) {
    begin(batch, worker);
  }
}

void BatchDriver::submit_to_gpu(const BatchPtr& batch, size_t stage) {
  const auto go_on = [this, batch, stage](Worker& worker) {
    const Span span(part_of_batch(Activity::Executor, *batch, "after stage", stage));
    run_from(batch, stage + 1, worker);
  };
  submit_one(*gpu_thread_, *batch, [this, batch, stage, go_on](Worker& worker) {
    batch->error.guard(0, [&] {
      const Span span(part_of_batch(Activity::GpuStage, *batch, "queue stage", stage));
      gpu_->run(*batch, stage, worker);
      batch->end_stage(plan_.stages[stage]);
    });
    if (stage + 1 == plan_.stages.size()) {
      go_on(worker);  // Delivery must not wait for a thread of the pool to be free.
    } else {
      submit_one(*pool_, *batch, go_on);
    }
  });
}

}  // namespace stoker
