#include <stoker/core/error_context.h>
#include <stoker/kernels/gpu/tile_map.h>
#include <stoker/pipeline/gpu/gpu_batch.h>

namespace stoker {

ConstTensorView GpuBatch::to_device(const ConstTensorView& values) {
  return {wanted_.empty() ? gpu_.upload(values.bytes()) : nullptr, values.dtype, values.shape};
}

void GpuBatch::reserve_output(int index, std::span<const Shape> shapes) {
  std::ranges::for_each(shapes, kernels::check_gpu_sample_size);
  ListBatch::reserve_output(index, shapes);
}

void GpuBatch::for_each_sample(FunctionRef<void(Sample&, int)> visit) {
  for (int index = 0; index < size(); ++index) {
    const Scratchpad::Scope scope(cpu().scratchpad());
    with_sample(index, [&](Sample& sample) { visit(sample, index); });
  }
}

void GpuBatch::compute() {
  check_input_sizes();
  collect_tasks();
  if (!wanted_.empty()) {
    allocate_wanted();
    collect_tasks();
  }
  std::ranges::sort(launches_, {}, &Launch::round);
  for (const Launch& launch : launches_) {
    start(launch);
  }
}

void GpuBatch::allocate(int output, int sample, const Shape& shape) {
  kernels::check_gpu_sample_size(shape);
  if (size() == 1) {
    ListBatch::allocate(output, sample, shape);
    return;
  }
  wanted_.resize(call().output_specs.size());
  wanted_[output].push_back({sample, shape});
}

void GpuBatch::enqueue_for(int sample, const GpuTask& task) {
  if (!wanted_.empty()) {
    return;
  }
  const int next = sample == kWholeBatch ? round_count_ : next_rounds_[sample];
  const int round = task.is_beside_previous ? std::max(next - 1, 0) : next;
  round_count_ = std::max(round_count_, round + 1);
  if (sample == kWholeBatch) {
    std::ranges::fill(next_rounds_, round_count_);
  } else {
    next_rounds_[sample] = round + 1;
  }
  auto launch = std::ranges::find_if(launches_, [&](const Launch& other) {
    return other.round == round && other.start == task.launch;
  });
  if (launch == launches_.end()) {
    launch = launches_.insert(launch, {round, task.launch});
    launch->tasks.reserve(sample == kWholeBatch ? task.size : task.size * size());
  }
  const auto* bytes = static_cast<const std::byte*>(task.bytes);
  launch->tasks.insert(launch->tasks.end(), bytes, bytes + task.size);
  launch->samples.push_back(sample);
}

void GpuBatch::check_input_sizes() const {
  const OperatorSchema& schema = *call().node.schema;
  for (int index = 0; index < std::ssize(call().inputs) && !schema.is_view; ++index) {
    if (index != schema.unread_input && input(index).device().is_gpu()) {
      for (const Tensor& sample : input(index)) {
        kernels::check_gpu_sample_size(sample.shape());
      }
    }
  }
}

void GpuBatch::collect_tasks() {
  launches_.clear();
  next_rounds_.assign(size(), 0);
  round_count_ = 0;
  ListBatch::compute();
}

void GpuBatch::allocate_wanted() {
  for (int output = 0; output < std::ssize(wanted_); ++output) {
    std::vector<Shape> shapes;
    shapes.reserve(wanted_[output].size());
    for (const Wanted& wanted : wanted_[output]) {
      shapes.push_back(wanted.shape);
    }
    if (!shapes.empty()) {
      std::vector<Tensor> samples =
          TensorList::allocate(call().output_specs[output].dtype, shapes, {}, pool())
              .take_samples();
      for (size_t index = 0; index < samples.size(); ++index) {
        result(output, wanted_[output][index].sample) = std::move(samples[index]);
      }
    }
  }
  wanted_.clear();
}

void GpuBatch::start(const Launch& launch) {
  const Scratchpad::Scope device_scope(gpu_.scratchpad());
  const Scratchpad::Scope host_scope(gpu_.host_scratchpad());
  launch.start(gpu_, launch.tasks.data(), launch.samples.size());
  for (GpuFaults& faults : gpu_.take_faults()) {
    std::vector<std::string> places;
    places.reserve(launch.samples.size());
    for (const int sample : launch.samples) {
      places.push_back(sample == kWholeBatch ? "" : describe_sample(sample));
    }
    faults.raise = [raise = std::move(faults.raise), places = std::move(places)](int64_t task,
                                                                                 uint64_t word) {
      try {
        raise(task, word);
      } catch (...) {
        rethrow_with_context(places.at(task));
      }
    };
    faults_.push_back(std::move(faults));
  }
}

}  // namespace stoker
