#include <stoker/operators/tensor/reshape_arguments.h>

#include <stoker/operators/tensor/shape_argument.h>

#include <algorithm>
#include <cmath>

namespace stoker::operators {
namespace {

/// One sample's values of the arguments that were given.
struct Request {
  std::optional<std::span<const int64_t>> shape;
  std::optional<std::span<const float>> factors;
  std::optional<std::span<const int64_t>> sources;
};

/// Without a sample, all the arguments are constant.
Request read_request(const ReshapeArguments& arguments, Sample* sample) {
  const auto read = [&]<class T>(std::string_view name, const PerSample<std::vector<T>>& argument) {
    std::optional<std::span<const T>> list;
    if (argument.given()) {
      list = sample != nullptr ? argument(*sample) : std::span(argument.constant());
      check_entry_count(name, std::ssize(*list));
    }
    return list;
  };
  return {read("shape", arguments.shape), read("rel_shape", arguments.rel_shape),
          read("src_dims", arguments.src_dims)};
}

/// The index of the negative entry, or -1.
template <class T>
int find_free_axis(std::string_view name, std::span<const T> list) {
  const auto is_negative = [](T entry) { return entry < 0; };
  require(std::ranges::count_if(list, is_negative) <= 1, "'", name, "' is ", list,
          ", but only one extent can be worked out from the others; give the rest");
  const auto found = std::ranges::find_if(list, is_negative);
  return found == list.end() ? -1 : static_cast<int>(found - list.begin());
}

Shape pick_extents(const Shape& in, std::span<const int64_t> sources) {
  Shape picked;
  for (const int64_t source : sources) {
    require(source >= -1 && source < in.rank(), "'src_dims' has ", source, ", but the input has ",
            in.rank(), " axes; use the number of one, or -1 for a new axis");
    picked.push_back(source < 0 ? 1 : in[source]);
  }
  return picked;
}

/// A negative factor gives an unknown extent.
Shape scale_extents(const Shape& extents, std::span<const float> factors) {
  Shape scaled;
  for (const float factor : factors) {
    const int axis = scaled.rank();
    require(factor < 0 || axis < extents.rank(), "'rel_shape' has ", factors.size(),
            " factors, but the input has ", extents.rank(), " axes; add axes with 'src_dims'");
    if (factor < 0 || extents[axis] == kUnknownExtent) {
      scaled.push_back(kUnknownExtent);
      continue;
    }
    const double product = factor * static_cast<double>(extents[axis]);
    require(product <= 0x1p56, "'rel_shape' has ", factor, ", which makes no extent of ",
            extents[axis], "; give a finite factor that keeps the size");
    // As a float, a product such as 0.35 * 10 is the tie that was meant.
    scaled.push_back(std::llround(product < 0x1p22 ? static_cast<float>(product) : product));
  }
  return scaled;
}

/// Resizes the last axis to hold the same bytes as `out_dtype`.
void retype_last_axis(Shape& shape, DType in_dtype, DType out_dtype) {
  if (size_of(in_dtype) == size_of(out_dtype)) {
    return;
  }
  require(shape.rank() > 0, "a scalar of ", in_dtype, " is no scalar of ", out_dtype,
          "; give a 'shape'");
  int64_t& last = shape[shape.rank() - 1];
  if (last != kUnknownExtent) {
    const int64_t bytes = last * size_of(in_dtype);
    require(bytes % size_of(out_dtype) == 0, "the last axis has ", bytes,
            " bytes, which is no whole number of ", out_dtype, "; give a 'shape'");
    last = bytes / size_of(out_dtype);
  }
}

/// Extents are unknown in the result only if some are in `in`.
Shape resolve(const Request& request, const Shape& in, DType in_dtype, DType out_dtype) {
  Shape out = request.sources ? pick_extents(in, *request.sources) : in;
  int free_axis = -1;
  if (request.shape) {
    free_axis = find_free_axis("shape", *request.shape);
    out = Shape(*request.shape);
  } else if (request.factors) {
    require(!request.sources || request.sources->size() == request.factors->size(),
            "'rel_shape' has ", request.factors->size(), " entries, but 'src_dims' has ",
            out.rank(), "; give one of each for every new axis");
    free_axis = find_free_axis("rel_shape", *request.factors);
    out = scale_extents(out, *request.factors);
  } else {
    retype_last_axis(out, in_dtype, out_dtype);
  }
  if (free_axis >= 0) {
    out[free_axis] = kUnknownExtent;
  }
  if (!in.is_known()) {
    return out;
  }

  const int64_t bytes = in.volume() * size_of(in_dtype);
  Shape result = out;
  if (free_axis >= 0) {
    result[free_axis] = 1;
    const int64_t step = result.volume() * size_of(out_dtype);
    require(step > 0, "cannot work out the free extent of ", out,
            " beside an extent of 0; give it");
    result[free_axis] = bytes / step;
  }
  if (result.volume() * size_of(out_dtype) != bytes) {
    throw ArgumentError("cannot view the shape ", in, " as ", out, ": ",
                        in_dtype == out_dtype ? concat("its ", in.volume(), " elements")
                                              : concat("as ", out_dtype, ", its ", bytes, " bytes"),
                        " do not fill that exactly; change the new shape");
  }
  return result;
}

}  // namespace

void ReshapeArguments::validate() const {
  require(!shape.given() || (!rel_shape.given() && !src_dims.given()),
          "give either 'shape' or 'rel_shape' and 'src_dims', not both");
}

std::optional<TensorSpec> ReshapeArguments::infer(const InputSpecs& inputs) const {
  const TensorSpec& in = inputs[0];
  const DType out_dtype = dtype.value_or(in.dtype);
  const bool has_named_shape = shape.given() || rel_shape.given() || src_dims.given();
  require(has_named_shape || inputs.size() > 1 || layout || dtype,
          "nothing would change; give a new shape or layout");

  std::optional<Shape> extents;
  if (inputs.size() > 1) {
    require(!has_named_shape, "give the shape as an input or by arguments, not both");
    require(inputs[1].rank() <= 1 && is_integer(inputs[1].dtype),
            "the shape input must be a list of integers, but is ", inputs[1].dtype, " with ",
            inputs[1].rank(), " axes");
    extents = unknown_extents("shape", inputs[1]);
  } else if (!shape.is_constant()) {
    extents = unknown_extents("shape", inputs[shape]);
  } else if (!rel_shape.is_constant()) {
    extents = unknown_extents("rel_shape", inputs[rel_shape]);
  } else if (!src_dims.is_constant()) {
    extents = unknown_extents("src_dims", inputs[src_dims]);
  } else {
    extents = resolve(read_request(*this, nullptr), in.shape, in.dtype, out_dtype);
  }
  if (!extents) {
    return std::nullopt;
  }
  return TensorSpec{out_dtype, *extents,
                    layout.value_or(extents->rank() == in.rank() ? in.layout : Layout())};
}

Shape ReshapeArguments::new_shape(Sample& sample) const {
  Request request = read_request(*this, &sample);
  Shape listed;
  if (sample.input_count() > 1) {
    const ConstTensorView values = sample.input(1);
    for (int64_t index = 0; index < values.size(); ++index) {
      listed.push_back(number_at<int64_t>(values, index));
    }
    request.shape = std::span<const int64_t>(listed.begin(), listed.end());
  }
  return resolve(request, sample.input_shape(0), sample.input_spec(0).dtype,
                 sample.output_spec(0).dtype);
}

}  // namespace stoker::operators
