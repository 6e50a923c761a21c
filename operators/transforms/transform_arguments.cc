#include <stoker/operators/transforms/transform_arguments.h>

#include <cmath>

namespace stoker::operators {
namespace {

/// The n of matrices of shape (n, n + 1), which may be unknown.
int64_t input_dimensions(int input, const Shape& shape, const Layout& layout) {
  const int first = is_sequence(layout) ? 1 : 0;
  require(shape.rank() == first + 2 &&
              (!shape.slice(first, first + 2).is_known() || shape[first + 1] == shape[first] + 1),
          "input ", input, " must be a matrix of shape (n, n + 1), or a sequence of them with a ",
          "layout that starts with F, but has the shape ", shape);
  return shape[first];
}

Affine input_transform(const Frame& frame, int input) {
  const Sample& sample = frame.sample();
  return Affine::read(frame.input(input), input_dimensions(input, sample.input_shape(input),
                                                           sample.input_spec(input).layout));
}

void write_matrix(const Affine& transform, const TensorView& out) {
  float* element = out.values<float>().data();
  for (int row = 0; row < transform.dimensions(); ++row) {
    for (int column = 0; column <= transform.dimensions(); ++column) {
      const double value = transform.at(row, column);
      require(std::abs(value) <= std::numeric_limits<float>::max(),
              "the transform would have the value ", value, ", which float32 cannot hold");
      *element++ = static_cast<float>(value + 0.0);  // Adding zero turns -0 into 0.
    }
  }
}

}  // namespace

TransformPoint point_of(std::string_view name, std::span<const float> values, int dimensions) {
  require(values.size() == 1 || std::ssize(values) == dimensions, "'", name,
          "' must have one value for all coordinates, or one for each of ", dimensions, ", but is ",
          values);
  TransformPoint point{};
  for (int axis = 0; axis < dimensions; ++axis) {
    point[axis] = values[values.size() == 1 ? 0 : axis];
    require(std::isfinite(point[axis]), "'", name, "' must be finite, but is ", values);
  }
  return point;
}

Affine about_center(const Affine& transform, const PerSample<std::vector<float>>& center,
                    const FrameValues& values) {
  if (!center.given()) {
    return transform;
  }
  const TransformPoint fixed = point_of("center", values(center), transform.dimensions());
  return transform.taking(fixed, fixed);
}

int64_t dimensions_of(std::initializer_list<size_t> lengths, int64_t otherwise) {
  const size_t longest = std::max(lengths);
  return longest > 1 ? static_cast<int64_t>(longest) : otherwise;
}

TensorSpec TransformArguments::transform_spec(const InputSpecs& inputs, ArgumentList arguments,
                                              Make make) const {
  std::optional<Affine> known;
  const auto include = [&](const Affine& next) { known = known ? known->then(next) : next; };
  for (int input = 0; input < inputs.size(); ++input) {
    const int64_t dimensions = input_dimensions(input, inputs[input].shape, inputs[input].layout);
    if (dimensions != kUnknownExtent) {
      include(Affine(dimensions));
    }
  }
  if (make && std::ranges::all_of(arguments, &PerSampleBase::is_constant)) {
    const Affine own = (*make)(FrameValues(), known ? known->dimensions() : 1);
    // Single values stand for as many as the input turns out to need.
    if (known || inputs.size() == 0 || own.dimensions() > 1) {
      include(own);
    }
  }
  TensorSpec spec{DType::Float32, Shape::filled(2, kUnknownExtent)};
  if (known) {
    spec.shape = {known->dimensions(), known->dimensions() + 1};
  }
  if (has_any_sequence(inputs, arguments)) {
    spec.shape.insert(0, kUnknownExtent);
    spec.layout = "F**";
  }
  return spec;
}

Affine TransformArguments::combined(const Frame& frame, Make make) const {
  std::optional<Affine> result;
  const auto include = [&](const Affine& next) {
    if (!result) {
      result = next;
    } else {
      result = reverse_order ? next.then(*result) : result->then(next);
    }
  };
  for (int input = 0; input < frame.sample().input_count(); ++input) {
    include(input_transform(frame, input));
  }
  if (make) {
    include((*make)(FrameValues(frame), result ? result->dimensions() : 1));
  }
  return *result;
}

void TransformArguments::output_transform(Sample& sample, ArgumentList arguments, Make make) const {
  const std::optional<int64_t> frames = common_frame_count(sample, arguments);
  const auto allocate = [&](int64_t rows) {
    return sample.output(0, frames ? Shape{*frames, rows, rows + 1} : Shape{rows, rows + 1});
  };
  if (frames == 0) {
    // There is no value to tell the dimensions by.
    const int64_t known = sample.output_spec(0).shape[1];
    allocate(known == kUnknownExtent ? 2 : known);
    return;
  }
  TensorView out;
  for_each_frame(sample, frames, [&](const Frame& frame) {
    const Affine transform = combined(frame, make);
    if (frame.index() == 0) {
      out = allocate(transform.dimensions());
    }
    write_matrix(transform, frame.of(out));
  });
}

}  // namespace stoker::operators
