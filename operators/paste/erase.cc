#include <stoker/kernels/paste/erase.h>
#include <stoker/operators/define.h>
#include <stoker/operators/paste/fill_argument.h>
#include <stoker/operators/tensor/axis_arguments.h>

#include <cmath>

namespace stoker::operators {

struct Erase : AxisArguments, FillArgument {
  PerSample<Tensor> anchor;
  PerSample<Tensor> shape;
  std::optional<bool> normalized;
  std::optional<bool> normalized_anchor;
  std::optional<bool> normalized_shape;
  bool centered_anchor = false;

  static void describe(Schema<Erase>& schema) {
    schema.doc("Fills boxes with a colour. They may overlap, and reach outside the data.")
        .gpu()
        .input("data", "Any dtype and layout.")
        .arg("anchor", &Erase::anchor, "Where each box starts: a number for each axis, box by box.")
        .arg("shape", &Erase::shape, "The boxes' extents, in the order of `anchor`.")
        .arg("fill_value", &Erase::fill_value, kFillDoc)
        .arg("normalized_anchor", &Erase::normalized_anchor,
             "`anchor` is in shares of the data's extents.")
        .arg("normalized_shape", &Erase::normalized_shape,
             "`shape` is in shares of the data's extents.")
        .arg("normalized", &Erase::normalized, "Both are.")
        .arg("centered_anchor", &Erase::centered_anchor, "`anchor` is each box's centre.");
    describe_axes(schema,
                  "The axes that the boxes are given on; they span the others. By default, all but "
                  "C.");
  }

  void validate() {
    require(!normalized || (!normalized_anchor && !normalized_shape),
            "give 'normalized', or else 'normalized_anchor' and 'normalized_shape'");
    require(anchor.given() == shape.given(), "give both 'anchor' and 'shape'");
    if (normalized) {
      normalized_anchor = normalized_shape = normalized;
    }
    if (axis_names) {
      axes.reset();
    }
  }

  TensorSpec infer(const TensorSpec& in) const {
    const int rank = box_axes(in).rank();
    require(rank > 0, "there are no axes to place a box on");
    if (anchor.given() && anchor.is_constant() && shape.is_constant()) {
      count_boxes(anchor.constant().view(), shape.constant().view(), rank);
    }
    check_fill(in);
    return in;
  }

  void run(Sample& sample) const {
    const ConstTensorView in = sample.input(0);
    sample.submit(kernels::EraseTask{.in = in,
                                     .out = sample.output(0, in.shape),
                                     .regions = boxes(sample, in.shape),
                                     .values = fill_view(sample, in.shape)});
  }

 private:
  Shape box_axes(const TensorSpec& in) const {
    Shape found = find_axes(in.rank(), in.layout);
    if (!axes_given() && in.layout.contains('C')) {
      found.erase(in.layout.find('C'));
    }
    return found;
  }

  static int64_t count_boxes(const ConstTensorView& starts, const ConstTensorView& sizes,
                             int rank) {
    require(starts.size() == sizes.size() && starts.size() % rank == 0, "'anchor' has ",
            starts.size(), " values and 'shape' has ", sizes.size(), ", but each box takes ", rank,
            " of both; 'axis_names' or 'axes' chooses the axes that they are for");
    return starts.size() / rank;
  }

  std::span<const Box> boxes(Sample& sample, const Shape& whole) const {
    if (!anchor.given()) {
      return {};
    }
    const Shape chosen = box_axes(sample.input_spec(0));
    const ConstTensorView starts = anchor(sample);
    const ConstTensorView sizes = shape(sample);
    const auto result = sample.storage().allocate<Box>(count_boxes(starts, sizes, chosen.rank()));
    int64_t next = 0;
    for (Box& box : result) {
      box = Box::whole(whole);
      for (const int64_t number : chosen) {
        const auto axis = static_cast<int>(number);
        auto start = starts.get<float>(next);
        auto size = sizes.get<float>(next++);
        require(std::isfinite(start) && std::isfinite(size),
                "'anchor' and 'shape' must be finite, but have ", start, " and ", size);
        start *= normalized_anchor.value_or(false) ? static_cast<float>(whole[axis]) : 1;
        size *= normalized_shape.value_or(false) ? static_cast<float>(whole[axis]) : 1;
        start -= centered_anchor ? size / 2 : 0;
        const auto clamped = [&](float place, int64_t least) {
          return std::clamp(convert<int64_t>(std::floor(place)), least, whole[axis]);
        };
        box.start[axis] = clamped(start, 0);
        box.shape[axis] = clamped(start + size, box.start[axis]) - box.start[axis];
      }
    }
    return result;
  }
};

template OperatorSchema schema_of<Erase>(std::string_view);

}  // namespace stoker::operators
