#include <stoker/core/process.h>
#include <stoker/pipeline/eager/eager_batch.h>
#include <stoker/pipeline/eager/eager_call.h>
#include <stoker/pipeline/schema.h>

#include <algorithm>

namespace stoker {
namespace {

/// The threads and memory that all eager calls of a process share.
struct Runtime {
  ProcessStamp process;
  BufferPool buffers;
  BufferPool scratch_buffers;
  ThreadPool threads{available_cpus() - 1, scratch_buffers};
};

Runtime& runtime() {
  // Never destroyed: a call may be running at exit, and a forked child has lost the threads.
  static std::atomic<Runtime*> current{nullptr};
  Runtime* seen = current.load();
  if (seen == nullptr || seen->process.is_inherited()) {
    auto made = std::make_unique<Runtime>();
    if (current.compare_exchange_strong(seen, made.get())) {
      seen = made.release();
    }
  }
  return *seen;
}

/// Stands for data in a node's inputs, which lets the node check the call as a graph would.
struct Placeholder : FeedArguments {
  static void describe(Schema<Placeholder>& /*schema*/) {}
  static std::optional<TensorSpec> infer() { return std::nullopt; }
};

std::shared_ptr<const Node> make_call_node(const EagerCall& call) {
  static const auto* const schema = new OperatorSchema(Schema<Placeholder>::make("placeholder"));
  static const auto* const placeholder = new DataNode(make_node(*schema, {}, {}, "").front());
  Arguments arguments = call.arguments;
  for (const Argument& argument : arguments) {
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
  }

  EagerCall::Result run() {
    const std::optional<Shape> order = memory_order();
    const bool is_native = order && run_in_memory_order(*order);
    EagerBatch batch(node_, *op_, dense_inputs(), size_, worker_, runtime_.buffers);
    if (!call_.out.empty()) {
      run_into_destinations(batch);
      return {};
    }
    EagerCall::Result result{batch.run()};
    result.is_channels_last = is_native && result.outputs[0][0].shape().rank() > 0;
    if (order && !is_native && keeps_axes(result.outputs[0][0], order->rank())) {
      Tensor& only = result.outputs[0][0];
      only = StridedTensor(only).permuted(*order).to_dense(&runtime_.buffers);
      result.is_channels_last = true;
    }
    return result;
  }

 private:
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

  std::vector<TensorList> dense_inputs() const {
    std::vector<TensorList> lists;
    for (const EagerCall::Samples& samples : inputs_) {
      std::vector<Tensor> dense;
      dense.reserve(size_);
      for (const StridedTensor& sample : samples) {
        dense.push_back(sample.to_dense(&runtime_.buffers));
      }
      dense.resize(size_, dense.front());
      lists.emplace_back(std::move(dense));
    }
    return lists;
  }

  /// Returns whether `destination` is one of the inputs.
  bool check_destination(const Destination& destination, const TensorSpec& spec) const {
    destination.check_type(spec.dtype);
    bool is_input = false;
    for (const EagerCall::Samples& samples : inputs_) {
      for (const StridedTensor& sample : samples) {
        is_input |= destination.check_overlap(sample, node_.schema->allows_in_place);
      }
    }
    return is_input;
  }

  void run_into_destinations(EagerBatch& batch) const {
    const auto& out = call_.out;
    require(std::ssize(out) == node_.output_count, "has ", node_.output_count,
            " outputs, but 'out' is for ", out.size());
    bool is_direct = size_ == 1 && out.size() == 1;
    std::vector<const Destination*> checked;
    for (size_t output = 0; output < out.size(); ++output) {
      require(std::ssize(out[output]) == size_, "the batch has ", size_, " samples, but 'out' has ",
              out[output].size());
      for (const Destination& destination : out[output]) {
        is_direct &= !check_destination(destination, batch.output_specs()[output]);
        for (const Destination* other : checked) {
          destination.check_apart_from(*other);
        }
        checked.push_back(&destination);
      }
    }
    if (is_direct) {
      batch.write_into(out[0][0]);
    }
    const std::vector<std::vector<Tensor>> results = batch.run();
    // Every shape is checked before anything is written.
    for (size_t output = 0; output < out.size(); ++output) {
      for (int sample = 0; sample < size_; ++sample) {
        out[output][sample].check_shape(results[output][sample].shape());
      }
    }
    for (size_t output = 0; output < out.size(); ++output) {
      for (int sample = 0; sample < size_; ++sample) {
        out[output][sample].commit(results[output][sample], node_.label(), runtime_.buffers);
      }
    }
  }

  const EagerCall& call_;
  const Node& node_;
  std::unique_ptr<Operator> op_;
  std::vector<EagerCall::Samples> inputs_;
  int size_ = 1;
  Runtime& runtime_ = runtime();
  Worker worker_{runtime_.threads, runtime_.scratch_buffers};
};

}  // namespace

bool EagerCall::can_run(const OperatorSchema& schema) {
  const std::unique_ptr<Operator> op = schema.create();
  return !schema.is_random && op->reader_arguments() == nullptr && op->feed_arguments() == nullptr;
}

EagerCall::Result EagerCall::run() const {
  require(can_run(*schema), schema->name, " (", origin,
          "): it depends on a pipeline's seed or data, so it cannot be called eagerly");
  const std::shared_ptr<const Node> node = make_call_node(*this);
  try {
    runtime().buffers.age();
    runtime().scratch_buffers.age();
    return Execution(*this, *node).run();
  } catch (...) {
    rethrow_with_context(node->label());
  }
}

}  // namespace stoker
