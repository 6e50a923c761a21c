#include <stoker/core/strings.h>
#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/filter/correlate.h>
#include <stoker/operators/define.h>
#include <stoker/operators/filter/filtered_axes.h>

namespace stoker::operators {

struct Filter {
  PerSample<std::vector<int64_t>> anchor = std::vector<int64_t>{-1};
  std::string border = "reflect_101";
  std::string mode = "same";
  std::optional<DType> dtype;
  kernels::PadMode padding = kernels::PadMode::Reflect;
  bool is_cropped = false;

  static void describe(Schema<Filter>& schema) {
    schema.doc("Correlates each channel of images, volumes or sequences with an array of weights.")
        .gpu()
        .input("data", "Every axis but F and C is filtered.")
        .input("filter", "The weights, with an axis for each filtered one. May be per frame.")
        .on_host()
        .optional_input("fill_value",
                        "One number for the border \"constant\", by default 0. May be per frame.")
        .on_host()
        .arg("anchor", &Filter::anchor,
             "The index of the weight that lies over the output, for each axis or for all. -1 "
             "means the middle.")
        .arg("border", &Filter::border,
             "What lies before `abc`: \"reflect_101\" (`cb`), \"reflect_1001\" (`ba`), \"wrap\" "
             "(`bc`), \"clamp\" (`aa`) or \"constant\".")
        .arg("mode", &Filter::mode,
             "\"same\" keeps the shape. \"valid\" keeps the places where all weights lie over the "
             "input, and ignores `anchor` and `border`.")
        .arg("dtype", &Filter::dtype, "The output's dtype. By default, the input's.");
  }

  void validate() {
    using enum kernels::PadMode;
    constexpr std::pair<std::string_view, kernels::PadMode> kBorders[] = {
        {"reflect_101", Reflect},
        {"reflect101", Reflect},
        {"101", Reflect},
        {"1001", Symmetric},
        {"reflect_1001", Symmetric},
        {"reflect1001", Symmetric},
        {"wrap", Wrap},
        {"clamp", Edge},
        {"constant", Constant},
        {"const", Constant}};
    const std::string name = lower_case(border);
    const auto* found = std::ranges::find_if(kBorders, [&](auto& it) { return it.first == name; });
    require(found != std::end(kBorders),
            "'border' must be \"reflect_101\", \"reflect_1001\", \"wrap\", \"clamp\" or "
            "\"constant\", but is \"",
            border, "\"");
    padding = found->second;
    is_cropped = lower_case(mode) == "valid";
    require(is_cropped || lower_case(mode) == "same",
            "'mode' must be \"same\" or \"valid\", but is \"", mode, "\"");
  }

  TensorSpec infer(const InputSpecs& inputs) const {
    TensorSpec out = filtered_spec(inputs[0], dtype);
    const FilteredAxes axes(inputs[0]);
    const TensorSpec& weights = inputs[1];
    const int rank = weights.rank() - (is_sequence(weights.layout) ? 1 : 0);
    require(rank == axes.count(), "the filter has ", rank, " axes, but the data has ", axes.count(),
            " besides F and C; give the data a layout such as \"HWC\", or reshape the filter");
    for (int axis = 0; axis < axes.count() && is_cropped; ++axis) {
      out.shape[axes.position(axis)] = kUnknownExtent;
    }
    return out;
  }

  void run(Sample& sample) const {
    const FilteredAxes axes(sample.input_spec(0));
    const Shape& given = sample.input_shape(1);
    const Shape window = given.slice(given.rank() - axes.count(), given.rank());
    require(window.volume() > 0, "the filter has the shape ", window, ", and so no weights");
    Shape shape = sample.input_shape(0);
    for (int axis = 0; axis < axes.count() && is_cropped; ++axis) {
      int64_t& extent = shape[axes.position(axis)];
      require(window[axis] <= extent, "a filter of shape ", window,
              " does not fit in data of shape ", sample.input_shape(0), "; use mode=\"same\"");
      extent -= window[axis] - 1;
    }
    axes.for_each_part(sample, shape, [&](const Frame& frame, const auto& in, const auto& out) {
      kernels::CorrelateTask task{.in = in, .out = out, .border = padding};
      require(window.volume() <= kernels::CorrelateTask::kLargestWindow / in.channels,
              "a filter of shape ", window, " on ", in.channels,
              " channels covers more than the limit of ", kernels::CorrelateTask::kLargestWindow,
              " elements");
      task.weights = weights_of(frame);
      for (int axis = 0; axis < axes.count(); ++axis) {
        task.window[axes.kernel_axis(axis)] = window[axis];
        task.anchor[axes.kernel_axis(axis)] =
            is_cropped ? 0 : anchor_of(axes.value_for(axis, anchor(frame), "anchor"), window[axis]);
      }
      if (sample.input_count() > 2) {
        const ConstTensorView fill = frame.input(2);
        require(fill.size() == 1, "the fill value must be one number, but has the shape ",
                fill.shape);
        task.fill = fill.get<float>(0);
      }
      sample.submit_beside(task);
    });
  }

 private:
  static const float* weights_of(const Frame& frame) {
    const ConstTensorView given = frame.input(1);
    const TensorView floats = frame.sample().storage().tensor(DType::Float32, given.shape);
    kernels::convert(given.data, given.dtype, floats.data, floats.dtype, given.size());
    return reinterpret_cast<const float*>(frame.sample().to_device(floats).data);
  }

  static int64_t anchor_of(int64_t given, int64_t extent) {
    require(given >= -1 && given < extent, "'anchor' must be from 0 to ", extent - 1,
            " for this filter, or -1, but is ", given);
    return given < 0 ? extent / 2 : given;
  }
};

template OperatorSchema schema_of<Filter>(std::string_view);

}  // namespace stoker::operators
