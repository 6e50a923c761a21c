#include <stoker/core/error_context.h>
#include <stoker/pipeline/conditional.h>
#include <stoker/pipeline/executor/gpu_runner.h>
#include <stoker/pipeline/executor/step_call.h>
#include <stoker/pipeline/gpu/gpu_batch.h>
#include <stoker/pipeline/gpu/gpu_copy.h>

namespace stoker {
namespace {

/// Runs `work`, and starts its errors with a step's label.
template <class Work>
void on_behalf_of(const Plan::Step& step, const Work& work) {
  try {
    work();
  } catch (...) {
    rethrow_with_context(step.node->label());
  }
}

bool is_to_be_uploaded(const TensorList& list) {
  return list.size() > 0 && !list.device().is_gpu();
}

void await_gpu(const GpuEvent& event, const BatchState& batch) {
  const Span span(
      {.activity = Activity::GpuWait, .name = "wait for the GPU", .batch = batch.number});
  event.wait();
}

}  // namespace

/// One stage of one batch.
class GpuRunner::StageRun {
 public:
  StageRun(GpuContext& gpu, BatchState& batch, size_t stage, Worker& worker)
      : gpu_(gpu),
        turn_(gpu),
        plan_(batch.plan),
        batch_(batch),
        stage_(plan_.stages[stage]),
        upload_(std::move(batch.uploads[stage])),
        worker_(worker) {}

  /// Returns the end of the stage's work.
  GpuEventPtr run() {
    receive();
    for (size_t index = 0; index < stage_.runs.size(); ++index) {
      run_step(plan_.steps[stage_.runs[index]]);
      for (const int value : stage_.expired_after[index]) {
        batch_.lists[value] = {};
      }
    }
    GpuEventPtr done = gpu_.record();
    if (must_wait_) {
      await_gpu(*done, batch_);
    }
    check_faults();
    for (const int value : stage_.exports) {
      if (plan_.values[value].is_visible) {
        publish(batch_.lists[value].samples(), done);
      }
    }
    return done;
  }

 private:
  /// What a step's kernels may report, and what it takes to run the parts of a fused one again.
  struct PendingCheck {
    const Plan::Step* step;
    std::vector<GpuFaults> faults;
    std::vector<TensorList> inputs;
  };

  void receive() {
    for (size_t feed = 0; feed < batch_.fed.size(); ++feed) {
      if (const Fed& fed = batch_.fed[feed]; fed.batch.device().is_gpu()) {
        gpu_.order_after(fed.ready);
        order_after(gpu_, fed.batch);
        // Its owner may reuse borrowed memory as soon as the batch lets go of it.
        must_wait_ |= plan_.steps[plan_.feeds[feed]].op->feed_arguments()->no_copy;
      }
    }
    std::vector<TensorList> uploaded;
    if (upload_) {
      const Span span(
          {.activity = Activity::GpuOperator, .name = "upload", .batch = batch_.number});
      on_behalf_of(plan_.steps[stage_.uploads.front()], [&] { uploaded = upload_->send(gpu_); });
    }
    auto next = uploaded.begin();
    for (const int number : stage_.uploads) {
      const Plan::Step& step = plan_.steps[number];
      const TensorList& from = batch_.lists[step.inputs[0]];
      batch_.lists[step.first_output] =
          is_to_be_uploaded(from) ? std::move(*next++) : TensorList(from);
    }
  }

  void run_step(const Plan::Step& step) {
    if (step.kind == OperatorKind::Upload || !batch_.is_taken(step.branch)) {
      return;
    }
    const Span span(
        {.activity = Activity::GpuOperator, .node = step.node.get(), .batch = batch_.number});
    if (step.kind == OperatorKind::Download) {
      on_behalf_of(step, [&] { run_download(step); });
    } else if (is_merge(*step.node) && !plan_.values[step.first_output].is_visible) {
      merge_without_copying(step);
    } else {
      try {
        run_operator(step);
      } catch (...) {
        blame(step);
      }
    }
  }

  void run_download(const Plan::Step& step) {
    const StepCall call(batch_, step);
    TensorList list = download(gpu_, *call.call().inputs[0], gpu_.pinned_buffers());
    if (step.branch != Plan::kNoBranch) {
      list = TensorList(call.in_place(std::move(list).take_samples()));
    }
    batch_.lists[step.first_output] = std::move(list);
    must_wait_ = true;
  }

  void merge_without_copying(const Plan::Step& step) {
    const StepCall call(batch_, step);
    const std::vector<const TensorList*>& inputs = call.call().inputs;
    std::vector<Tensor> samples;
    samples.reserve(call.call().size);
    for (int index = 0; index < call.call().size; ++index) {
      const bool holds = (*inputs[2])[index].view().get<bool>(0);
      samples.push_back((*inputs[holds ? 0 : 1])[index]);
      samples.back().set_layout(batch_.specs[step.first_output].layout);
    }
    batch_.lists[step.first_output] = TensorList(call.in_place(std::move(samples)));
  }

  void check_faults() {
    if (!checks_.empty()) {
      await_gpu(*gpu_.record(), batch_);
    }
    for (const auto& [step, faults, inputs] : std::exchange(checks_, {})) {
      try {
        std::ranges::for_each(faults, &GpuFaults::check);
      } catch (...) {
        for (size_t index = 0; index < inputs.size(); ++index) {
          batch_.lists[step->inputs[index]] = inputs[index];
        }
        blame(*step);
      }
    }
  }

  /// Rethrows the exception being handled. Run one by one, the part of a fused step that is at
  /// fault fails under its own name.
  [[noreturn]] void blame(const Plan::Step& step) {
    for (const int part : step.parts) {
      run_step(plan_.steps[part]);
      check_faults();
    }
    rethrow_with_context(step.node->label());
  }

  void run_operator(const Plan::Step& step) {
    const StepCall call(batch_, step);
    GpuBatch operation(call.call(), worker_, gpu_);
    int value = step.first_output;
    for (std::vector<Tensor>& samples : operation.run()) {
      batch_.lists[value++] = TensorList(call.in_place(std::move(samples)));
    }
    if (std::vector<GpuFaults> faults = operation.take_faults(); !faults.empty()) {
      checks_.push_back({&step, std::move(faults)});
      for (size_t index = 0; index < step.inputs.size() && !step.parts.empty(); ++index) {
        checks_.back().inputs.push_back(batch_.lists[step.inputs[index]]);
      }
    }
  }

  GpuContext& gpu_;
  GpuContext::Turn turn_;
  const Plan& plan_;
  BatchState& batch_;
  const Plan::Stage& stage_;
  std::unique_ptr<Upload> upload_;
  Worker& worker_;
  bool must_wait_ = false;
  std::vector<PendingCheck> checks_;
};

GpuRunner::GpuRunner(const Plan& plan, std::optional<int> device_id, size_t depth)
    : plan_(plan),
      depth_(depth),
      gpu_(device_id ? *device_id : GpuDevice::current()),
      upload_sizes_(plan.stages.size()) {}

void GpuRunner::begin(BatchState& batch) {
  gpu_.age();
  batch.uploads.resize(plan_.stages.size());
  for (size_t stage = 0; stage < plan_.stages.size(); ++stage) {
    if (const std::vector<int>& uploads = plan_.stages[stage].uploads; !uploads.empty()) {
      std::unique_lock lock(mutex_);
      const size_t capacity = upload_sizes_[stage].capacity;
      lock.unlock();
      on_behalf_of(plan_.steps[uploads.front()],
                   [&] { batch.uploads[stage] = std::make_unique<Upload>(gpu_, capacity); });
    }
  }
}

void GpuRunner::gather(BatchState& batch, size_t stage, Worker& worker) {
  const std::vector<int>& uploads = plan_.stages[stage].uploads;
  std::vector<Upload::Item> items;
  for (const int number : uploads) {
    const Plan::Step& step = plan_.steps[number];
    if (const TensorList& list = batch.lists[step.inputs[0]]; is_to_be_uploaded(list)) {
      items.push_back({list, plan_.values[step.first_output].is_visible});
    }
  }
  std::unique_ptr<Upload>& upload = batch.uploads[stage];
  if (items.empty()) {
    upload = nullptr;
    return;
  }
  on_behalf_of(plan_.steps[uploads.front()], [&] { upload->gather(worker, std::move(items)); });
  const std::lock_guard lock(mutex_);
  upload_sizes_[stage].observe(upload->size());
}

void GpuRunner::run(BatchState& batch, size_t stage, Worker& worker) {
  // A consumer that never looks at its batches must not have memory queued up without bound.
  for (; unfinished_.size() >= depth_; unfinished_.pop_front()) {
    await_gpu(*unfinished_.front(), batch);
  }
  try {
    batch.ready = StageRun(gpu_, batch, stage, worker).run();
  } catch (...) {
    gpu_.drain();  // What was queued may be reading borrowed memory.
    throw;
  }
  unfinished_.push_back(batch.ready);
}

void GpuRunner::UploadSize::observe(size_t bytes) {
  constexpr int kPatience = 64;
  oversized_for = bytes < capacity / 4 ? oversized_for + 1 : 0;
  if (bytes > capacity || oversized_for > kPatience) {
    capacity = Upload::capacity_for(bytes);
    oversized_for = 0;
  }
}

}  // namespace stoker
