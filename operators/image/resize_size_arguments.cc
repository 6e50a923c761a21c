#include <stoker/operators/image/resize_size_arguments.h>

#include <algorithm>
#include <cmath>

// Where a function takes a null sample, arguments that depend on one read as zeros.

namespace stoker::operators {
namespace {

using List = PerSample<std::vector<float>>;

float finite(std::string_view name, float value) {
  require(std::isfinite(value), "'", name, "' must be finite, but has the value ", value);
  return value;
}

float read(std::string_view name, const PerSample<float>& argument, Sample* sample) {
  return finite(name, sample != nullptr ? argument(*sample) : argument.constant());
}

PerAxis per_axis(std::string_view name, std::span<const float> values, int rank) {
  require(values.size() == 1 || std::ssize(values) == rank, "'", name, "' must be one value or ",
          rank == 2 ? "(height, width), as the layout has no axis D" : "(depth, height, width)",
          ", but is ", values);
  PerAxis result{};
  for (int i = 0; i < rank; ++i) {
    result[i] = finite(name, values[values.size() == 1 ? 0 : i]);
  }
  return result;
}

PerAxis read(std::string_view name, const List& argument, Sample* sample, int rank) {
  if (sample != nullptr) {
    return per_axis(name, argument(*sample), rank);
  }
  return argument.is_constant() ? per_axis(name, argument.constant(), rank) : PerAxis{};
}

/// All but the region.
ResizeRequest read_request(const ResizeSizeArguments& arguments, Sample* sample, int rank) {
  ResizeRequest request = {.mode = arguments.mode,
                           .subpixel_scale = arguments.subpixel_scale,
                           .rounding = arguments.size_rounding};
  if (arguments.size.given()) {
    request.size = read("size", arguments.size, sample, rank);
  } else if (arguments.resize_shorter.given()) {
    request.size.fill(read("resize_shorter", arguments.resize_shorter, sample));
    request.mode = ResizeMode::NotSmaller;
  } else if (arguments.resize_longer.given()) {
    request.size.fill(read("resize_longer", arguments.resize_longer, sample));
    request.mode = ResizeMode::NotLarger;
  } else {
    request.size[0] = read("resize_z", arguments.resize_z, sample);
    request.size[rank - 2] = read("resize_y", arguments.resize_y, sample);
    request.size[rank - 1] = read("resize_x", arguments.resize_x, sample);
  }
  if (!arguments.max_size.empty()) {
    request.max_size = per_axis("max_size", arguments.max_size, rank);
  }
  return request;
}

void read_region(const ResizeSizeArguments& arguments, Sample* sample, const Shape& in_extents,
                 ResizeRequest& request) {
  const auto corner = [&](std::string_view name, const List& argument) {
    PerAxis position = read(name, argument, sample, in_extents.rank());
    for (int i = 0; i < in_extents.rank(); ++i) {
      position[i] *= arguments.roi_relative ? static_cast<float>(in_extents[i]) : 1;
      check_overhang(name, position[i], in_extents[i]);
    }
    return position;
  };
  if (arguments.roi_start.given()) {
    request.roi_start = corner("roi_start", arguments.roi_start);
    request.roi_end = corner("roi_end", arguments.roi_end);
  } else {
    std::ranges::copy(in_extents, request.roi_end.begin());
  }
}

}  // namespace

void ResizeSizeArguments::validate() const {
  const bool by_axis = resize_x.given() || resize_y.given() || resize_z.given();
  const int ways =
      int{size.given()} + int{by_axis} + int{resize_shorter.given()} + int{resize_longer.given()};
  require(ways == 1, ways == 0 ? "no size is given" : "the size is given in several ways",
          "; give exactly one of 'size', 'resize_shorter', 'resize_longer', or any of 'resize_x', "
          "'resize_y' and 'resize_z'");
  require(mode == ResizeMode::Default || size.given() || by_axis,
          "'resize_shorter' and 'resize_longer' imply a mode; leave out 'mode', or use 'size'");
  require(roi_start.given() == roi_end.given(), "'roi_start' and 'roi_end' must be given together");

  // The layout is not known yet, so the lists have only each other to agree with.
  const size_t longest = std::max({size.constant().size(), max_size.size(),
                                   roi_start.constant().size(), roi_end.constant().size()});
  resized_extents(Shape::filled(longest >= 3 ? 3 : 2, kUnknownExtent));
}

Shape ResizeSizeArguments::resized_extents(const Shape& in_extents) const {
  const int rank = in_extents.rank();
  ResizeRequest request = read_request(*this, nullptr, rank);
  const std::initializer_list<const PerSampleBase*> varying = {
      &size,           &resize_x,      &resize_y,  &resize_z,
      &resize_shorter, &resize_longer, &roi_start, &roi_end};
  if (in_extents.is_known() && std::ranges::all_of(varying, &PerSampleBase::is_constant)) {
    read_region(*this, nullptr, in_extents, request);
    return resolve(request, in_extents).extents;
  }

  if (roi_start.given()) {
    read("roi_start", roi_start, nullptr, rank);
    read("roi_end", roi_end, nullptr, rank);
  }
  Shape extents = Shape::filled(rank, kUnknownExtent);
  for (int i = 0; i < rank; ++i) {
    extents[i] = fixed_extent(request, i);
  }
  return extents;
}

ResizeWindow ResizeSizeArguments::resize_window(Sample& sample, const Shape& in_extents) const {
  ResizeRequest request = read_request(*this, &sample, in_extents.rank());
  read_region(*this, &sample, in_extents, request);
  return resolve(request, in_extents);
}

}  // namespace stoker::operators
