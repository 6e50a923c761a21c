#include <stoker/core/error_context.h>
#include <stoker/pipeline/content_typed.h>
#include <stoker/pipeline/eager/eager_call.h>
#include <stoker/pipeline/eager/eager_device.h>
#include <stoker/pipeline/inference.h>
#include <stoker/pipeline/placement.h>
#include <stoker/pipeline/schema.h>
#include <stoker/pipeline/transfer.h>

#include <algorithm>

namespace stoker {
namespace {

/// Stands for data in a node's inputs, which lets the node check the call as a graph would.
struct Placeholder : FeedArguments {
  static void describe(Schema<Placeholder>& /*schema*/) {}
  static std::optional<TensorSpec> infer() { return std::nullopt; }
};

std::shared_ptr<const Node> make_call_node(const EagerCall& call) {
  static const auto* const schema = new OperatorSchema(Schema<Placeholder>::make("placeholder"));
  static const auto* const placeholder = new DataNode(make_node(*schema, {}, {}, "").front());
  Arguments arguments = call.arguments;
  std::erase_if(arguments, [](const Argument& argument) { return argument.name == "device"; });
  for (const Argument& argument : call.arguments) {
    require(argument.value.node() == nullptr, call.schema->name, " (", call.origin, "): argument '",
            argument.name, "' is a node, which has no values outside a pipeline");
  }
  for (const auto& [name, samples] : call.per_sample_arguments) {
    arguments.push_back({name, *placeholder});
  }
  return make_node(*call.schema, std::vector(call.inputs.size(), *placeholder),
                   std::move(arguments), call.origin)
      .front()
      .producer();
}

/// The order in which a channels-last tensor's axes lie in memory: (0, 2, 3, 1) for four.
Shape channels_last_order(int rank) {
  Shape order{0};
  for (int axis = 2; axis < rank; ++axis) {
    order.push_back(axis);
  }
  order.push_back(1);
  return order;
}

bool is_channels_last(const StridedTensor& tensor) {
  const int rank = tensor.view.shape.rank();
  if ((rank != 4 && rank != 5) || tensor.is_dense()) {
    return false;
  }
  // As in PyTorch the strides' order decides, so that a slice of such a tensor counts too.
  const MutableStridedView view = tensor.permuted(channels_last_order(rank)).view;
  int64_t inner = 0;
  for (int axis = rank - 1; axis >= 0; --axis) {
    if (view.shape[axis] > 1 && view.strides[axis] <= std::exchange(inner, view.strides[axis])) {
      return false;
    }
  }
  return tensor.view.shape[1] > 1;
}

std::optional<DeviceChoice> device_choice(const EagerCall& call) {
  std::optional<DeviceChoice> choice;
  for (const Argument& argument : call.arguments) {
    try {
      if (argument.name == "device") {
        read_constant(*argument.value.constant(), choice);
      }
    } catch (...) {
      rethrow_with_context("argument 'device'");
    }
  }
  return choice;
}

class Execution {
 public:
  Execution(const EagerCall& call, const Node& node)
      : call_(call), node_(node), op_(node.instantiate()), inputs_(call.inputs) {
    op_->prepare();
    for (const auto& [name, samples] : call.per_sample_arguments) {
      inputs_.push_back(samples);
    }
    for (const EagerCall::Samples& samples : inputs_) {
      require(!samples.empty(), "a batch needs at least one sample");
      require(samples.size() == 1 || size_ == 1 || std::ssize(samples) == size_,
              "the batches have ", size_, " and ", samples.size(),
              " samples; give batches of one size");
      size_ = std::max(size_, static_cast<int>(samples.size()));
    }
    place();
  }

  EagerCall::Result run() {
    const std::optional<Shape> order = memory_order();
    const bool is_native = order && run_in_memory_order(*order);
    const std::vector<TensorList> lists = device_->gather(inputs_, size_, uploads_);
    BatchCall batch{.node = node_, .op = *op_, .size = size_};
    for (const TensorList& list : lists) {
      batch.inputs.push_back(&list);
      batch.input_specs.push_back(list.spec());
    }
    const ContentTypedOperator* typed = ContentTypedOperator::find(*op_);
    batch.output_specs = typed != nullptr ? std::vector{typed->infer_from(lists[0])}
                                          : infer_outputs_or_throw(node_, *op_, batch.input_specs);
    if (!call_.out.empty()) {
      run_into_destinations(batch);
      return {};
    }
    EagerCall::Result result{device_->run(batch)};
    result.is_channels_last = is_native && result.outputs[0][0].shape().rank() > 0;
    if (order && !is_native && keeps_axes(result.outputs[0][0], order->rank())) {
      const StridedTensor reordered = StridedTensor(result.outputs[0][0]).permuted(*order);
      std::vector<kernels::CopyTask> copies;
      result.outputs[0][0] = reordered.to_dense(&device_->pool(), copies);
      device_->copy(copies);
      result.is_channels_last = true;
    }
    finish(result.outputs);
    return result;
  }

 private:
  /// Chooses the device, and moves the inputs that the operator reads on the host.
  void place() {
    std::vector<Device> devices;
    for (const EagerCall::Samples& samples : inputs_) {
      devices.push_back(samples[0].device);
      for (const StridedTensor& sample : samples) {
        require(sample.device == devices.back(), "a batch has samples on ", devices.back(),
                " and on ", sample.device, "; move them to one device");
      }
    }
    const Placement placement(node_, devices, device_choice(call_), /*names_indices=*/true);
    Device gpu = placement.input_device;
    if ((placement.runs_on_gpu || placement.uploads_outputs) && !gpu.is_gpu()) {
      gpu = Device::gpu(GpuDevice::current());
    }
    for (size_t index = 0; index < inputs_.size(); ++index) {
      using Move = Placement::Move;
      const Move move = placement.moves[index];
      uploads_.push_back(move == Move::Upload || move == Move::UploadParameter);
      require(move != Move::UploadParameter || inputs_[index][0].view.shape.rank() == 0,
              placement.mismatches[index]);
      for (StridedTensor& sample : inputs_[index]) {
        if (move == Move::Download) {
          sample = sample.to_dense().to(Device{});
        } else if (std::cmp_equal(index, node_.schema->unread_input) && sample.device.is_gpu()) {
          // Only its shape is used, so it need be neither dense nor on the same device.
          sample.view.strides = dense_strides(sample.view.shape, size_of(sample.view.dtype));
        }
      }
    }
    upload_to_ = placement.uploads_outputs ? gpu : Device{};
    require(!placement.uploads_outputs || call_.out.empty(),
            "it runs on the CPU and uploads its result, so it cannot take 'out'; leave that out");
    device_.emplace(placement.runs_on_gpu ? gpu : Device{}, call_.stream);
  }

  void finish(EagerDevice::Outputs& outputs) {
    std::vector<std::shared_ptr<const void>> written;
    for (std::vector<Tensor>& samples : outputs) {
      if (upload_to_.is_gpu()) {
        samples = TensorList(std::move(samples)).to(upload_to_).take_samples();
      }
      for (size_t index = 0; index < samples.size() && device_->device().is_gpu(); ++index) {
        written.push_back(samples[index].memory());
      }
    }
    device_->finish(written);
  }

  /// Set if the result is to be channels-last.
  std::optional<Shape> memory_order() const {
    if (!call_.keeps_channels_last || !call_.out.empty() || size_ > 1 || node_.output_count > 1) {
      return std::nullopt;
    }
    for (const EagerCall::Samples& samples : call_.inputs) {
      if (samples[0].view.shape.rank() >= 4) {
        return is_channels_last(samples[0])
                   ? std::optional(channels_last_order(samples[0].view.shape.rank()))
                   : std::nullopt;
      }
    }
    return std::nullopt;
  }

  /// Has the operator work on the inputs as they lie in memory, if it can.
  bool run_in_memory_order(const Shape& order) {
    std::vector<TensorSpec> specs;
    for (const EagerCall::Samples& samples : inputs_) {
      specs.push_back({samples[0].view.dtype, samples[0].view.shape, samples[0].layout});
      if (specs.back().rank() != 0 && specs.back().rank() != order.rank()) {
        return false;
      }
    }
    infer_outputs(node_, *op_, specs);  // So that errors speak of the axes as the caller has them.
    if (!call_.per_sample_arguments.empty() || !op_->reorder_axes(order)) {
      return false;
    }
    for (EagerCall::Samples& samples : inputs_) {
      if (samples[0].view.shape.rank() > 0) {
        samples[0] = samples[0].permuted(order);
      }
    }
    return true;
  }

  bool keeps_axes(const Tensor& output, int rank) const {
    return output.shape().rank() == rank && !node_.schema->is_view && !node_.schema->moves_axes;
  }

  /// Returns whether `destination` is one of the inputs.
  bool check_destination(const Destination& destination, const TensorSpec& spec) {
    destination.check_type(spec.dtype, device_->device());
    device_->use(destination.owner());
    bool is_input = false;
    for (const EagerCall::Samples& samples : inputs_) {
      for (const StridedTensor& sample : samples) {
        is_input |= destination.check_overlap(sample, node_.schema->allows_in_place);
      }
    }
    return is_input;
  }

  void run_into_destinations(BatchCall& batch) {
    const auto& out = call_.out;
    require(std::ssize(out) == node_.output_count, "has ", node_.output_count,
            " outputs, but 'out' is for ", out.size());
    bool is_direct = size_ == 1 && out.size() == 1;
    std::vector<const Destination*> checked;
    for (size_t output = 0; output < out.size(); ++output) {
      require(std::ssize(out[output]) == size_, "the batch has ", size_, " samples, but 'out' has ",
              out[output].size());
      for (const Destination& destination : out[output]) {
        is_direct &= !check_destination(destination, batch.output_specs[output]);
        for (const Destination* other : checked) {
          destination.check_apart_from(*other);
        }
        checked.push_back(&destination);
      }
    }
    if (is_direct) {
      batch.destination = [&](const Shape& shape) {
        out[0][0].check_shape(shape);
        return out[0][0].direct(shape, device_->pool());
      };
    }
    const EagerDevice::Outputs results = device_->run(batch);
    // Every shape is checked before anything is written.
    for (size_t output = 0; output < out.size(); ++output) {
      for (int sample = 0; sample < size_; ++sample) {
        out[output][sample].check_shape(results[output][sample].shape());
      }
    }
    std::vector<kernels::CopyTask> copies;
    std::vector<std::shared_ptr<const void>> written;
    for (size_t output = 0; output < out.size(); ++output) {
      for (int sample = 0; sample < size_; ++sample) {
        out[output][sample].commit(results[output][sample], node_.label(), device_->pool(), copies);
        written.push_back(out[output][sample].owner());
      }
    }
    device_->copy(copies);
    device_->finish(written);
  }

  const EagerCall& call_;
  const Node& node_;
  std::unique_ptr<Operator> op_;
  std::vector<EagerCall::Samples> inputs_;
  int size_ = 1;
  /// Which inputs to upload, and where to upload the outputs of a call that runs on the CPU.
  std::vector<bool> uploads_;
  Device upload_to_;
  std::optional<EagerDevice> device_;
};

}  // namespace

bool EagerCall::can_run(const OperatorSchema& schema) {
  const std::unique_ptr<Operator> op = schema.create();
  return !schema.is_random && op->reader_arguments() == nullptr &&
         op->feed_arguments() == nullptr && schema.name != upload_schema().name &&
         schema.name != download_schema().name;
}

EagerCall::Result EagerCall::run() const {
  require(can_run(*schema), schema->name, " (", origin,
          "): it depends on a pipeline's seed or data, so it cannot be called eagerly");
  const std::shared_ptr<const Node> node = make_call_node(*this);
  try {
    return Execution(*this, *node).run();
  } catch (...) {
    rethrow_with_context(node->label());
  }
}

}  // namespace stoker
