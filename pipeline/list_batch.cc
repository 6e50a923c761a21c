#include <stoker/core/error_context.h>
#include <stoker/kernels/copy/copy_task.h>
#include <stoker/pipeline/list_batch.h>
#include <stoker/pipeline/sample_checks.h>

#include <algorithm>

namespace stoker {

class ListBatch::ListSample final : public Sample {
 public:
  ListSample(ListBatch& batch, int index, Worker& worker)
      : batch_(batch), call_(batch.call_), index_(index), worker_(worker) {}

  int input_count() const override {
    return call_.fused.empty() ? call_.node.positional_inputs
                               : static_cast<int>(call_.inputs.size());
  }
  const TensorSpec& input_spec(int index) const override {
    return call_.input_specs[checked_port("input", index, call_.input_specs.size())];
  }
  const TensorSpec& output_spec(int index) const override {
    return call_.output_specs[checked_port("output", index, call_.output_specs.size())];
  }
  const Shape& input_shape(int index) const override { return tensor(index).shape(); }
  ConstTensorView input(int index) override { return tensor(index).view(); }
  bool output_is_kept(int /*index*/) const override { return true; }

  StridedView input_region(int index, const Box& box) override {
    check_region(box, input_shape(index));
    return StridedView(input(index)).crop(box);
  }

  TensorView output(int index, const Shape& shape) override {
    Tensor& result = declare(index, shape);
    if (!result.has_memory()) {
      batch_.allocate(index, index_, shape);
    }
    if (!result.has_memory()) {
      return {nullptr, output_spec(index).dtype, shape};
    }
    check_reserved(result.shape(), shape);
    result.set_layout(output_spec(index).layout);
    return result.mutable_view();
  }

  void forward_input(int index, int input_index, const Shape& shape, int64_t offset) override {
    const TensorSpec& spec = output_spec(index);
    const ConstTensorView part = forwarded_part(input(input_index), spec.dtype, shape, offset);
    if (call_.node.schema->is_view) {
      declare(index, shape) = tensor(input_index).alias(offset, spec.dtype, shape, spec.layout);
    } else {
      submit(kernels::CopyTask{part, output(index, shape)});
    }
  }

  void output_constant(int index, const ConstTensorView& values) override {
    const TensorView out = output(index, values.shape);
    submit(kernels::CopyTask{to_device(values), out});
  }

  Rng rng() const override {
    if (!call_.rng) {
      throw InternalError("drew random numbers, but its schema does not say random()");
    }
    return call_.rng(index_);
  }

  void count_tokens(const TokenCount& count) override {
    if (call_.count_tokens) {
      call_.count_tokens(index_, count);
    }
  }

  void set_source(std::string source) override {
    source_ = std::make_shared<const std::string>(std::move(source));
  }
  std::string_view input_source(int index) const override {
    const SourceInfo& source = tensor(index).source();
    return source ? std::string_view(*source) : "";
  }
  SourceInfo source() const { return source_ ? source_ : batch_.inherited_source(index_); }

  Device device() const override { return batch_.device(); }
  ConstTensorView to_device(const ConstTensorView& values) override {
    return batch_.to_device(values);
  }
  CpuContext& cpu() override { return worker_; }
  Scratchpad& storage() override { return worker_.storage(); }

 private:
  void enqueue(const GpuTask& task) override { batch_.enqueue_for(index_, task); }

  void declare_output(int index, const Shape& shape, RegionFunction compute) override {
    const TensorView whole = output(index, shape);
    if (whole.data != nullptr && whole.size() > 0) {
      compute(*this, Box::whole(shape), whole);
    }
  }

  Tensor& declare(int index, const Shape& shape) {
    check_inferred(output_spec(index), shape);
    return batch_.result(index, index_);
  }

  const Tensor& tensor(int input) const { return batch_.input(input)[index_]; }

  ListBatch& batch_;
  const BatchCall& call_;
  int index_;
  Worker& worker_;
  SourceInfo source_;
};

std::vector<std::vector<Tensor>> ListBatch::run() {
  const Scratchpad::Scope storage_scope(worker_.storage());
  const Scratchpad::Scope scope(worker_.scratchpad());
  outputs_.resize(call_.output_specs.size());
  for (int output = 0; output < std::ssize(outputs_); ++output) {
    const Shape& shape = call_.output_specs[output].shape;
    if (shape.is_known() && !call_.node.schema->is_view) {
      reserve_output(output, std::vector(size(), shape));
    }
    outputs_[output].resize(size());
  }
  compute();
  for (const std::vector<Tensor>& samples : outputs_) {
    if (!std::ranges::all_of(samples, &Tensor::has_memory)) {
      throw InternalError("did not set all of its outputs");
    }
  }
  return std::move(outputs_);
}

const TensorList& ListBatch::input(int index) const {
  return *call_.inputs[checked_port("input", index, call_.inputs.size())];
}

void ListBatch::reserve_output(int index, std::span<const Shape> shapes) {
  if (size() > 1) {
    const TensorSpec& spec = call_.output_specs[index];
    outputs_[index].clear();
    outputs_[index] = TensorList::allocate(spec.dtype, shapes, spec.layout, pool_).take_samples();
  }
}

void ListBatch::with_sample(int index, FunctionRef<void(Sample&)> visit) {
  visit_on(worker_, index, visit);
}

void ListBatch::for_each_sample(FunctionRef<void(Sample&, int)> visit) {
  worker_.parallel_for(size(), [&](CpuContext& context, int64_t number) {
    const int index = static_cast<int>(number);
    auto& worker = static_cast<Worker&>(context);
    const Scratchpad::Scope scope(worker.storage());
    visit_on(worker, index, [&](Sample& sample) { visit(sample, index); });
  });
}

std::string ListBatch::describe_sample(int index) const {
  if (const SourceInfo source = inherited_source(index)) {
    return *source;
  }
  const int place = call_.places.empty() ? index : call_.places[index];
  return size() == 1 && place == 0 ? "" : concat("sample ", place, " of the batch");
}

void ListBatch::compute() {
  if (call_.op.kind() == OperatorKind::Batch) {
    call_.op.run(*this);
  } else if (call_.fused.empty()) {
    for_each_sample([&](Sample& sample, int) { call_.op.run(sample); });
  } else {
    for_each_sample([&](Sample& sample, int) { call_.op.run_fused(sample, call_.fused); });
  }
}

void ListBatch::allocate(int output, int sample, const Shape& shape) {
  const std::optional<Tensor> direct = call_.destination ? call_.destination(shape) : std::nullopt;
  result(output, sample) =
      direct ? *direct : Tensor::allocate(call_.output_specs[output].dtype, shape, {}, &pool_);
}

SourceInfo ListBatch::inherited_source(int index) const {
  for (const TensorList* list : call_.inputs) {
    if (const SourceInfo& source = (*list)[index].source()) {
      return source;
    }
  }
  return nullptr;
}

void ListBatch::visit_on(Worker& worker, int index, FunctionRef<void(Sample&)> visit) {
  ListSample sample(*this, index, worker);
  try {
    visit(sample);
  } catch (...) {
    rethrow_with_context(sample.source() ? *sample.source() : describe_sample(index));
  }
  for (std::vector<Tensor>& samples : outputs_) {
    samples[index].set_source(sample.source());
  }
}

}  // namespace stoker
