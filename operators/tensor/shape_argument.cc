#include <stoker/operators/tensor/shape_argument.h>

#include <algorithm>

namespace stoker::operators {

void check_entry_count(std::string_view name, int64_t count) {
  require(count <= kMaxRank, "'", name, "' has ", count, " entries, but a sample has at most ",
          kMaxRank, " axes");
}

Shape to_shape(std::span<const int64_t> extents) {
  check_entry_count("shape", std::ssize(extents));
  require(std::ranges::none_of(extents, [](int64_t extent) { return extent < 0; }),
          "'shape' must not be negative, but is ", extents);
  const Shape shape(extents);
  shape.volume();  // Throws if it is too large.
  return shape;
}

std::optional<Shape> unknown_extents(std::string_view name, const TensorSpec& list) {
  if (!list.shape.is_known()) {
    return std::nullopt;
  }
  check_entry_count(name, list.shape.volume());
  return Shape::filled(static_cast<int>(list.shape.volume()), kUnknownExtent);
}

std::optional<Shape> infer_shape_argument(const InputSpecs& inputs,
                                          const PerSample<std::vector<int64_t>>& shape) {
  return shape.is_constant() ? to_shape(shape.constant()) : unknown_extents("shape", inputs[shape]);
}

}  // namespace stoker::operators
