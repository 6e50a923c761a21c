#include <stoker/core/error_context.h>
#include <stoker/pipeline/executor/sample_runner.h>
#include <stoker/pipeline/sample_checks.h>

#include <algorithm>

namespace stoker {
namespace {

Box relative_to(const Box& box, const Box& outer) {
  Box moved = box;
  for (int axis = 0; axis < box.start.rank(); ++axis) {
    moved.start[axis] -= outer.start[axis];
  }
  return moved;
}

}  // namespace

class SampleRunner::StepSample final : public Sample {
 public:
  StepSample(SampleRunner& runner, const Plan::Step& step)
      : runner_(runner), batch_(runner.batch_), step_(step) {}

  int input_count() const override {
    return step_.parts.empty() ? step_.node->positional_inputs
                               : static_cast<int>(step_.inputs.size());
  }
  const TensorSpec& input_spec(int index) const override {
    return batch_.specs[input_value(index)];
  }
  const TensorSpec& output_spec(int index) const override {
    return batch_.specs[output_value(index)];
  }
  const Shape& input_shape(int index) const override { return input_slot(index).shape; }

  ConstTensorView input(int index) override {
    const Slot& slot = input_slot(index);
    if (slot.compute) {
      runner_.compute(step_.inputs[index], Box::whole(slot.shape));
    }
    return {slot.data, input_spec(index).dtype, slot.shape};
  }

  StridedView input_region(int index, const Box& box) override {
    const Slot& slot = input_slot(index);
    check_region(box, slot.shape);
    if (slot.compute &&
        (slot.data == nullptr || !relative_to(box, slot.part).is_inside(slot.part.shape))) {
      runner_.compute(step_.inputs[index], box);
    }
    const StridedView held(ConstTensorView{slot.data, input_spec(index).dtype, slot.part.shape});
    return held.crop(relative_to(box, slot.part));
  }

  TensorView output(int index, const Shape& shape) override {
    Slot& slot = declare(index, shape);
    const TensorSpec& spec = output_spec(index);
    TensorView view;
    if (Tensor* kept = kept_output(index)) {
      if (!kept->memory()) {
        *kept = batch_.allocate(step_.first_output + index, shape);
      }
      check_reserved(kept->shape(), shape);
      slot.tensor = kept;
      view = kept->mutable_view();
    } else {
      view = storage().tensor(spec.dtype, shape);
    }
    slot.data = view.data;
    return view;
  }

  bool output_is_kept(int index) const override { return kept_output(index) != nullptr; }

  void forward_input(int index, int input_index, const Shape& shape, int64_t offset) override {
    const TensorSpec& spec = output_spec(index);
    const ConstTensorView part = forwarded_part(input(input_index), spec.dtype, shape, offset);
    Tensor* kept = kept_output(index);
    const Tensor* owner = input_slot(input_index).tensor;
    if (kept == nullptr || kept->memory() || owner == nullptr) {
      output_constant(index, part);
      return;
    }
    *kept = owner->alias(offset, spec.dtype, shape, spec.layout);
    Slot& slot = declare(index, shape);
    slot.tensor = kept;
    slot.data = part.data;
  }

  void output_constant(int index, const ConstTensorView& values) override {
    if (batch_.plan.values[output_value(index)].is_borrowed) {
      const Buffer unowned(Buffer(), const_cast<std::byte*>(values.data));
      *kept_output(index) = Tensor(unowned, values.dtype, values.shape, output_spec(index).layout);
      declare(index, values.shape).data = values.data;
    } else if (kept_output(index) != nullptr) {
      std::ranges::copy(values.bytes(), output(index, values.shape).data);
    } else {
      declare(index, values.shape).data = values.data;
    }
  }

  Rng rng() const override {
    if (!step_.node->schema->is_random) {
      throw InternalError("drew random numbers, but its schema does not say random()");
    }
    return batch_.draw(step_, runner_.sample_);
  }

  void count_tokens(const TokenCount& count) override {
    batch_.count_tokens(step_, runner_.sample_, count);
  }

  void set_source(std::string source) override {
    own_source_ = std::make_shared<const std::string>(std::move(source));
  }

  std::string_view input_source(int index) const override {
    const SourceInfo& source = input_slot(index).source;
    return source ? std::string_view(*source) : "";
  }

  CpuContext& cpu() override { return runner_.worker_; }
  Scratchpad& storage() override { return runner_.worker_.storage(); }

  const SourceInfo& source() const {
    for (size_t index = 0; !own_source_ && index < step_.inputs.size(); ++index) {
      if (const SourceInfo& inherited = input_slot(static_cast<int>(index)).source) {
        return inherited;
      }
    }
    return own_source_;
  }

  /// Passes the source on to the outputs, and returns whether all have been set.
  bool finish() {
    bool is_complete = true;
    for (int index = 0; index < step_.node->output_count; ++index) {
      Slot& slot = runner_.slots_[step_.first_output + index];
      is_complete &= slot.is_set;
      slot.source = source();
      if (Tensor* kept = kept_output(index)) {
        kept->set_source(slot.source);
      }
    }
    return is_complete;
  }

 private:
  void declare_output(int index, const Shape& shape, RegionFunction compute) override {
    const bool is_empty = shape.volume() == 0;
    if (!is_empty && batch_.plan.values[output_value(index)].is_deferrable) {
      declare(index, shape).compute = compute;
      return;
    }
    const TensorView whole = output(index, shape);
    if (!is_empty) {
      compute(*this, Box::whole(shape), whole);
    }
  }

  Slot& declare(int index, const Shape& shape) {
    check_inferred(output_spec(index), shape);
    Slot& slot = runner_.slots_[step_.first_output + index];
    slot.is_set = true;
    slot.shape = shape;
    slot.part = Box::whole(shape);
    return slot;
  }

  int input_value(int index) const {
    return step_.inputs[checked_port("input", index, step_.inputs.size())];
  }

  int output_value(int index) const {
    return step_.first_output + checked_port("output", index, step_.node->output_count);
  }

  const Slot& input_slot(int index) const { return runner_.slots_[input_value(index)]; }

  Tensor* kept_output(int index) const {
    std::vector<Tensor>& samples = batch_.samples[output_value(index)];
    return samples.empty() ? nullptr : &samples[runner_.sample_];
  }

  SampleRunner& runner_;
  BatchState& batch_;
  const Plan::Step& step_;
  SourceInfo own_source_;
};

void SampleRunner::run(int sample) {
  const Scratchpad::Scope scope(worker_.storage());
  const kernels::jpeg::Lookups::Scope counting(batch_.members[sample].jpeg_lookups);
  begin(sample);
  // Asked once for the sample, since a tiny step would feel even a branch.
  if (is_traced()) [[unlikely]] {
    for (const int step : stage_.runs) {
      offer_step_in_span(batch_.plan.steps[step]);
    }
  } else {
    for (const int step : stage_.runs) {
      offer_step(batch_.plan.steps[step]);
    }
  }
  probe_unasked_values();
}

void SampleRunner::visit(int sample, FunctionRef<void(Sample&)> visitor) {
  const Scratchpad::Scope scope(worker_.storage());
  const kernels::jpeg::Lookups::Scope counting(batch_.members[sample].jpeg_lookups);
  begin(sample);
  const Plan::Step& step = batch_.plan.steps[stage_.steps.front()];
  StepSample view(*this, step);
  try {
    visitor(view);
    view.finish();
  } catch (...) {
    blame(step, view.source());
  }
}

void SampleRunner::begin(int sample) {
  sample_ = sample;
  has_blamed_ = false;
  for (const int value : stage_.imports) {
    Slot& slot = slots_[value];
    if (!batch_.takes(batch_.plan.steps[batch_.plan.values[value].producer].branch, sample)) {
      slot.source = nullptr;
      continue;
    }
    const Tensor& tensor = batch_.lists[value][sample];
    slot.shape = tensor.shape();
    slot.part = Box::whole(slot.shape);
    slot.data = tensor.memory().get();
    slot.tensor = &tensor;
    slot.source = tensor.source();
  }
}

void SampleRunner::offer_step(const Plan::Step& step) {
  const bool runs = batch_.takes(step.branch, sample_);
  if (!runs) {
    clear_outputs(step);
  } else if (const BatchState::Absence& reason = batch_.absences[step.first_output]) {
    throw ArgumentError(*reason);
  } else {
    run_step(step);
  }
  for (int output = 0; output < 2 && step.first_decided != Plan::kNoBranch; ++output) {
    batch_.members[sample_].branches[step.first_decided + output] =
        runs && *slots_[step.first_output + output].data != std::byte{0};
  }
}

void SampleRunner::offer_step_in_span(const Plan::Step& step) {
  if (!batch_.takes(step.branch, sample_)) {
    offer_step(step);
    return;
  }
  Span span(subject_of(step));
  offer_step(step);
  const Slot& first = slots_[step.first_output];
  span.describe(first.source, first.shape.volume());
}

Subject SampleRunner::subject_of(const Plan::Step& step) const {
  return {.activity = step.kind == OperatorKind::Reader ? Activity::Reader : Activity::Operator,
          .node = step.node.get(),
          .batch = batch_.number,
          .sample = sample_,
          .index = batch_.plan.readers.empty() ? Subject::kNone : batch_.index(0, sample_)};
}

void SampleRunner::clear_outputs(const Plan::Step& step) {
  for (int output = 0; output < step.node->output_count; ++output) {
    Slot& slot = slots_[step.first_output + output];
    slot.is_set = false;
    slot.data = nullptr;
    slot.tensor = nullptr;
    slot.compute.reset();
    slot.source = nullptr;
  }
}

void SampleRunner::run_step(const Plan::Step& step) {
  clear_outputs(step);
  StepSample view(*this, step);
  try {
    const Scratchpad::Scope scope(worker_.scratchpad());
    if (step.kind == OperatorKind::Reader) {
      step.op->read(view, batch_.index(step.reader, sample_));
    } else if (step.parts.empty()) {
      step.op->run(view);
    } else {
      batch_.plan.steps[step.parts.back()].op->run_fused(view, step.calls);
    }
    if (!view.finish()) {
      throw InternalError("did not set all of its outputs");
    }
  } catch (...) {
    // Run one by one, the part of a fused step that is at fault fails under its own name.
    for (size_t part = 0; part < step.parts.size() && !has_blamed_; ++part) {
      run_step(batch_.plan.steps[step.parts[part]]);
    }
    blame(step, view.source());
  }
}

void SampleRunner::probe_unasked_values() {
  // Backwards, since a probe may itself ask for earlier values.
  for (auto number = stage_.runs.rbegin(); number != stage_.runs.rend(); ++number) {
    const Plan::Step& step = batch_.plan.steps[*number];
    for (int output = 0; output < step.node->output_count; ++output) {
      const int value = step.first_output + output;
      const Slot& slot = slots_[value];
      if (slot.compute && batch_.plan.values[value].is_read &&
          (slot.data == nullptr || slot.part.shape.volume() == 0)) {
        Box first = Box::whole(slot.shape);
        std::ranges::fill(first.shape, 1);
        compute(value, first);
      }
    }
  }
}

void SampleRunner::compute(int value, const Box& box) {
  if (is_traced()) [[unlikely]] {
    Span span(subject_of(batch_.plan.steps[batch_.plan.values[value].producer]));
    span.describe(slots_[value].source);
    compute_outside_span(value, box);
  } else {
    compute_outside_span(value, box);
  }
}

void SampleRunner::compute_outside_span(int value, const Box& box) {
  Slot& slot = slots_[value];
  const Plan::Step& step = batch_.plan.steps[batch_.plan.values[value].producer];
  try {
    const TensorView out = worker_.storage().tensor(batch_.specs[value].dtype, box.shape);
    if (out.size() > 0) {
      const Scratchpad::Scope scope(worker_.scratchpad());
      StepSample view(*this, step);
      (*slot.compute)(view, box, out);
    }
    slot.data = out.data;
    slot.part = box;
    if (box.shape == slot.shape) {
      slot.compute.reset();
    }
  } catch (...) {
    blame(step, slot.source);
  }
}

void SampleRunner::blame(const Plan::Step& step, const SourceInfo& source) {
  if (std::exchange(has_blamed_, true)) {
    throw;
  }
  std::string where = source ? *source : concat("sample ", sample_, " of the batch");
  if (!source && !batch_.plan.readers.empty()) {
    where += concat(" (index ", batch_.index(0, sample_), " of the dataset)");
  }
  try {
    throw;
  } catch (const Error& error) {
    if (step.kind == OperatorKind::Reader &&
        (!source || std::string_view(error.what()).find(where) != std::string_view::npos)) {
      where.clear();  // The reader has named the file itself.
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): it is rethrown below.
  }
  // A batch operator's name is added around its whole run.
  const std::string label = stage_.kind == Plan::Stage::Kind::Batch ? "" : step.node->label();
  rethrow_with_context(concat(label, label.empty() || where.empty() ? "" : ": ", where));
}

}  // namespace stoker
