#include <stoker/pipeline/eager/eager_batch.h>
#include <stoker/pipeline/executor/sample_checks.h>

#include <algorithm>

namespace stoker {

class EagerBatch::EagerSample final : public Sample {
 public:
  EagerSample(EagerBatch& batch, int index, Worker& worker)
      : batch_(batch), index_(index), worker_(worker) {}

  int input_count() const override { return batch_.node_.positional_inputs; }
  const TensorSpec& input_spec(int index) const override { return batch_.inputs_[index].spec(); }
  const TensorSpec& output_spec(int index) const override { return batch_.output_specs_[index]; }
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
      std::optional<Tensor> direct;
      if (batch_.destination_ != nullptr) {
        batch_.destination_->check_shape(shape);
        direct = batch_.destination_->direct(shape, batch_.pool_);
      }
      result =
          direct ? *direct : Tensor::allocate(output_spec(index).dtype, shape, {}, &batch_.pool_);
    }
    check_reserved(result.shape(), shape);
    result.set_layout(output_spec(index).layout);
    return result.mutable_view();
  }

  void forward_input(int index, int input_index, const Shape& shape, int64_t offset) override {
    const TensorSpec& spec = output_spec(index);
    const ConstTensorView part = forwarded_part(input(input_index), spec.dtype, shape, offset);
    Tensor& result = declare(index, shape);
    if (result.has_memory() || !batch_.node_.schema->is_view) {
      output_constant(index, part);
    } else {
      result = tensor(input_index).alias(offset, spec.dtype, shape, spec.layout);
    }
  }

  void output_constant(int index, const ConstTensorView& values) override {
    std::ranges::copy(values.bytes(), output(index, values.shape).data);
  }

  Rng rng() const override {
    throw InternalError("drew random numbers, but its schema does not say random()");
  }
  void set_source(std::string source) override {
    source_ = std::make_shared<const std::string>(std::move(source));
  }
  CpuContext& cpu() override { return worker_; }
  Scratchpad& storage() override { return worker_.storage(); }

  SourceInfo source() const {
    for (size_t index = 0; !source_ && index < batch_.inputs_.size(); ++index) {
      if (const SourceInfo& inherited = tensor(static_cast<int>(index)).source()) {
        return inherited;
      }
    }
    return source_;
  }

 private:
  void declare_output(int index, const Shape& shape, RegionFunction compute) override {
    const TensorView whole = output(index, shape);
    if (whole.size() > 0) {
      compute(*this, Box::whole(shape), whole);
    }
  }

  Tensor& declare(int index, const Shape& shape) {
    check_inferred(output_spec(index), shape);
    return batch_.outputs_[index][index_];
  }

  const Tensor& tensor(int input) const { return batch_.inputs_[input][index_]; }

  EagerBatch& batch_;
  int index_;
  Worker& worker_;
  SourceInfo source_;
};

EagerBatch::EagerBatch(const Node& node, const Operator& op, std::vector<TensorList> inputs,
                       int size, Worker& worker, const BufferPool& pool)
    : node_(node), op_(op), inputs_(std::move(inputs)), size_(size), worker_(worker), pool_(pool) {
  std::vector<TensorSpec> specs;
  specs.reserve(inputs_.size());
  for (const TensorList& list : inputs_) {
    specs.push_back(list.spec());
  }
  output_specs_ = infer_outputs_or_throw(node, op, specs);
}

std::vector<std::vector<Tensor>> EagerBatch::run() {
  outputs_.assign(output_specs_.size(), std::vector<Tensor>(size_));
  for (int output = 0; output < std::ssize(outputs_); ++output) {
    if (size_ > 1 && output_specs_[output].shape.is_known() && !node_.schema->is_view) {
      reserve_output(output, std::vector(size_, output_specs_[output].shape));
    }
  }
  if (op_.kind() == OperatorKind::Batch) {
    const Scratchpad::Scope scope(worker_.scratchpad());
    const Scratchpad::Scope storage_scope(worker_.storage());
    op_.run(*this);
  } else {
    for_each_sample([&](Sample& sample, int) { op_.run(sample); });
  }
  for (const std::vector<Tensor>& samples : outputs_) {
    if (!std::ranges::all_of(samples, &Tensor::has_memory)) {
      throw InternalError("did not set all of its outputs");
    }
  }
  return std::move(outputs_);
}

void EagerBatch::reserve_output(int index, std::span<const Shape> shapes) {
  if (size_ > 1) {
    const TensorSpec& spec = output_specs_[index];
    outputs_[index] = TensorList::allocate(spec.dtype, shapes, spec.layout, pool_).take_samples();
  }
}

void EagerBatch::with_sample(int index, FunctionRef<void(Sample&)> visit) {
  visit_on(worker_, index, visit);
}

void EagerBatch::for_each_sample(FunctionRef<void(Sample&, int)> visit) {
  worker_.parallel_for(size_, [&](CpuContext& context, int64_t number) {
    const int index = static_cast<int>(number);
    visit_on(static_cast<Worker&>(context), index, [&](Sample& sample) { visit(sample, index); });
  });
}

void EagerBatch::visit_on(Worker& worker, int index, FunctionRef<void(Sample&)> visit) {
  const Scratchpad::Scope scope(worker.storage());
  EagerSample sample(*this, index, worker);
  try {
    visit(sample);
  } catch (...) {
    if (size_ == 1 && !sample.source()) {
      throw;
    }
    rethrow_with_context(sample.source() ? *sample.source()
                                         : concat("sample ", index, " of the batch"));
  }
  for (std::vector<Tensor>& samples : outputs_) {
    samples[index].set_source(sample.source());
  }
}

}  // namespace stoker
