#include <stoker/kernels/copy/copy_task.h>
#include <stoker/kernels/elementwise/fit.h>
#include <stoker/kernels/gpu/context.h>
#include <stoker/operators/define.h>
#include <stoker/operators/tensor/exact_values.h>
#include <stoker/operators/tensor/shape_argument.h>

namespace stoker::operators {
namespace {

/// NumPy's rule for assigning `values` to a tensor of `shape`. Unknown extents pass.
void check_broadcast(const Shape& values, const Shape& shape) {
  for (int axis = 0; axis < values.rank(); ++axis) {
    const int target = axis + shape.rank() - values.rank();
    const int64_t extent = target < 0 ? 1 : shape[target];
    require(values[axis] == 1 || values[axis] == extent || values[axis] == kUnknownExtent ||
                extent == kUnknownExtent,
            "'fill_value' has the shape ", values, ", which does not broadcast to ", shape,
            "; each of its extents, from the last, must be 1 or the output's");
  }
}

/// The copy that fills `out` with `values`, which have its dtype.
kernels::CopyTask repeating(const ConstTensorView& values, const TensorView& out) {
  const Strides dense = dense_strides(values.shape, size_of(out.dtype));
  Strides strides = out.shape;
  for (int axis = 0; axis < out.shape.rank(); ++axis) {
    const int source = axis + dense.rank() - out.shape.rank();
    strides[axis] = source < 0 || values.shape[source] == 1 ? 0 : dense[source];
  }
  return {{values.data, out.dtype, out.shape, strides}, out};
}

/// Fills `out` with values of another dtype. They are converted before they are repeated.
struct ConvertingFillTask {
  ConstTensorView values;
  TensorView out;
};

void run(CpuContext& cpu, const ConvertingFillTask& task) {
  const Scratchpad::Scope scope(cpu.scratchpad());
  const TensorView converted = cpu.scratchpad().tensor(task.out.dtype, task.values.shape);
  convert_exactly(task.values, converted, "'fill_value'", Fractions::Round);
  kernels::run(cpu, repeating(converted, task.out));
}

void run(GpuContext& gpu, std::span<const ConvertingFillTask> tasks) {
  const Scratchpad::Scope scope(gpu.scratchpad());
  std::vector<kernels::FitTask> checks;
  std::vector<kernels::CopyTask> conversions;
  std::vector<kernels::CopyTask> fills;
  for (const auto& [values, out] : tasks) {
    const TensorView converted = gpu.scratchpad().tensor(out.dtype, values.shape);
    checks.push_back({values, out.dtype, [](double value, DType dtype) {
                        refuse_value("'fill_value'", value, dtype);
                      }});
    conversions.push_back({values, converted});
    fills.push_back(repeating(converted, out));
  }
  kernels::run(gpu, checks);
  kernels::run(gpu, conversions);
  kernels::run(gpu, fills);
}

void fill_output(Sample& sample, const Shape& shape, const ConstTensorView& values) {
  check_broadcast(values.shape, shape);
  const TensorView out = sample.output(0, shape);
  if (values.dtype == out.dtype) {
    sample.submit(repeating(values, out));
  } else {
    sample.submit(ConvertingFillTask{values, out});
  }
}

void fill_output(Sample& sample, const Shape& shape, int32_t number) {
  alignas(int64_t) std::byte element[sizeof(int64_t)];
  const TensorView value{element, sample.output_spec(0).dtype, {}};
  value.set(0, number);
  fill_output(sample, shape, sample.to_device(value));
}

}  // namespace

/// `zeros` and `ones`.
template <int kValue>
struct Filled {
  PerSample<std::vector<int64_t>> shape;
  DType dtype = DType::Int32;

  template <class Op>
  static void describe(Schema<Op>& schema) {
    schema.doc(concat("Makes a tensor of ", kValue == 0 ? "zeros." : "ones."))
        .gpu()
        .arg("shape", &Filled::shape, "The output's shape. By default, that of a scalar.")
        .arg("dtype", &Filled::dtype, "The output's dtype.");
  }

  std::optional<TensorSpec> infer(const InputSpecs& inputs) const {
    const std::optional<Shape> extents = infer_shape_argument(inputs, shape);
    return extents ? std::optional(TensorSpec{dtype, *extents}) : std::nullopt;
  }

  void run(Sample& sample) const { fill_output(sample, to_shape(shape(sample)), kValue); }
};

/// `zeros_like` and `ones_like`.
template <int kValue>
struct FilledLike {
  std::optional<DType> dtype;

  template <class Op>
  static void describe(Schema<Op>& schema) {
    schema.doc(concat("Makes ", kValue == 0 ? "zeros" : "ones", " in the shape of the input."))
        .gpu()
        .input("data_like", "Has the output's shape. Its layout is not passed on.")
        .elements_unread()
        .arg("dtype", &FilledLike::dtype, "The output's dtype. By default, the input's.");
  }

  bool reorder_axes(const Shape& /*order*/) { return true; }
  TensorSpec infer(const TensorSpec& in) const { return {dtype.value_or(in.dtype), in.shape}; }
  void run(Sample& sample) const { fill_output(sample, sample.input_shape(0), kValue); }
};

struct Zeros : Filled<0> {};
struct Ones : Filled<1> {};
struct ZerosLike : FilledLike<0> {};
struct OnesLike : FilledLike<1> {};

struct Full {
  PerSample<std::vector<int64_t>> shape;

  static void describe(Schema<Full>& schema) {
    schema.doc("Makes a tensor by repeating a value.")
        .gpu()
        .input("fill_value", "Broadcasts to `shape`, and has the output's dtype.")
        .arg("shape", &Full::shape, "The output's shape. By default, that of a scalar.");
  }

  std::optional<TensorSpec> infer(const InputSpecs& inputs) const {
    const std::optional<Shape> extents = infer_shape_argument(inputs, shape);
    if (!extents) {
      return std::nullopt;
    }
    check_broadcast(inputs[0].shape, *extents);
    return TensorSpec{inputs[0].dtype, *extents};
  }

  void run(Sample& sample) const { fill_output(sample, to_shape(shape(sample)), sample.input(0)); }
};

struct FullLike {
  static void describe(Schema<FullLike>& schema) {
    schema.doc("Repeats a value in the shape and dtype of the input.")
        .gpu()
        .input("data_like", "Has the output's shape and dtype. Its layout is not passed on.")
        .elements_unread()
        .input("fill_value", "Broadcasts to that shape. It is rounded to the dtype, and must fit.");
  }

  bool reorder_axes(const Shape& /*order*/) { return true; }

  TensorSpec infer(const InputSpecs& inputs) const {
    check_broadcast(inputs[1].shape, inputs[0].shape);
    return {inputs[0].dtype, inputs[0].shape};
  }

  void run(Sample& sample) const { fill_output(sample, sample.input_shape(0), sample.input(1)); }
};

template OperatorSchema schema_of<Zeros>(std::string_view);
template OperatorSchema schema_of<Ones>(std::string_view);
template OperatorSchema schema_of<ZerosLike>(std::string_view);
template OperatorSchema schema_of<OnesLike>(std::string_view);
template OperatorSchema schema_of<Full>(std::string_view);
template OperatorSchema schema_of<FullLike>(std::string_view);

}  // namespace stoker::operators
