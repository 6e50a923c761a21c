#pragma once

#include <stoker/pipeline/executor/batch_state.h>
#include <stoker/pipeline/executor/thread_pool.h>

namespace stoker {

/// Runs one stage of one batch on one thread, a sample at a time.
class SampleRunner {
 public:
  SampleRunner(BatchState& batch, const Plan::Stage& stage, Worker& worker)
      : batch_(batch), stage_(stage), worker_(worker), slots_(batch.plan.values.size()) {}

  /// Runs every step of a per-sample stage. Errors name the operator and the sample.
  void run(int sample);

  /// Shows one sample to the operator of a batch stage. Errors name the sample.
  void visit(int sample, FunctionRef<void(Sample&)> visitor);

 private:
  class StepSample;

  /// One value of the current sample.
  struct Slot {
    bool is_set = false;
    Shape shape;
    /// Dense, and covering `part`.
    const std::byte* data = nullptr;
    Box part;
    /// Set while the value is deferred.
    std::optional<FunctionRef<void(Sample&, const Box&, TensorView)>> compute;
    /// Null unless the value is kept.
    const Tensor* tensor = nullptr;
    SourceInfo source;
  };

  void begin(int sample);
  /// Runs a step if the sample takes its branch, and notes which branches that leads to.
  void offer_step(const Plan::Step& step);
  void offer_step_in_span(const Plan::Step& step);
  Subject subject_of(const Plan::Step& step) const;
  void clear_outputs(const Plan::Step& step);
  void run_step(const Plan::Step& step);
  /// Computes one element of each deferred value of which its reader asked for none. So a bad file
  /// is found even by a crop that misses the image.
  void probe_unasked_values();
  /// Computes `box` of a deferred value.
  void compute(int value, const Box& box);
  void compute_outside_span(int value, const Box& box);
  /// Rethrows the exception being handled, having said where it happened unless that is done.
  [[noreturn]] void blame(const Plan::Step& step, const SourceInfo& source);

  BatchState& batch_;
  const Plan::Stage& stage_;
  Worker& worker_;
  std::vector<Slot> slots_;
  int sample_ = 0;
  bool has_blamed_ = false;
};

}  // namespace stoker
