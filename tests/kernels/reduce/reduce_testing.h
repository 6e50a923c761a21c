#pragma once

#include <stoker/kernels/context.h>

#include <cmath>
#include <limits>

#include "support/strided_tensor.h"

namespace stoker::testing {

/// A dense tensor next to a page that cannot be touched.
class GuardedTensor {
 public:
  GuardedTensor(DType dtype, const Shape& shape, Rng& rng)
      : memory_(shape, dense_strides(shape, size_of(dtype)), size_of(dtype), rng),
        view_{memory_.origin(), dtype, shape} {}

  const TensorView& view() const { return view_; }
  std::vector<std::byte> snapshot() const { return memory_.snapshot(); }

  /// Sets the elements to numbers from about -100 to 100, as far as the dtype holds them.
  const TensorView& randomize(Rng& rng) const {
    for (int64_t i = 0, size = view_.size(); i < size; ++i) {
      view_.set(i, static_cast<double>(rng.below(20001)) / 100 - 100);
    }
    return view_;
  }

 private:
  StridedTensor memory_;
  TensorView view_;
};

/// Runs the parts of a loop last to first, as threads might.
class BackwardContext : public CpuContext {
 public:
  void parallel_for(int64_t count, Part part) override {
    most_parts = std::max(most_parts, count);
    CpuContext other;
    while (count-- > 0) {
      const Scratchpad::Scope scope(other.scratchpad());
      part(other, count);
    }
  }

  int64_t most_parts = 0;
};

inline DType random_dtype(Rng& rng) {
  const auto names = enum_names(DType{});
  return static_cast<DType>(names[rng.below(names.size())].value);
}

/// Has extents on both sides of the lengths at which the kernels change their approach.
inline Shape random_shape(int rank, Rng& rng) {
  constexpr int64_t kExtents[] = {1, 2, 3, 3, 4, 5, 7, 16, 17, 31, 32, 70, 255, 300, 2100};
  Shape shape = Shape::filled(rank, 1);
  for (int tries = 0; tries < 2 * rank; ++tries) {
    Shape larger = shape;
    larger[static_cast<int>(rng.below(rank))] = kExtents[rng.below(std::size(kExtents))];
    shape = larger.volume() <= 7000 ? larger : shape;
  }
  return shape;
}

/// `shape` with 1 on the axes whose bits are set.
inline Shape reduced_by_mask(Shape shape, uint64_t mask) {
  for (int axis = 0; axis < shape.rank(); ++axis) {
    shape[axis] = (mask >> axis & 1U) != 0 ? 1 : shape[axis];
  }
  return shape;
}

/// The group of each element, in row-major order.
inline std::vector<int64_t> groups_of(const Shape& shape, const Shape& kept) {
  std::vector<int64_t> groups;
  for_each_element(shape, [&](const Coordinates& position) {
    int64_t group = 0;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      group = group * kept[axis] + (kept[axis] == 1 ? 0 : position[axis]);
    }
    groups.push_back(group);
  });
  return groups;
}

/// Shapes and axis masks that are shared among threads, each in a different way.
inline std::vector<std::pair<Shape, uint64_t>> large_cases() {
  return {{{540001}, 1},      {{3, 180001}, 2},   {{3, 180001}, 1},   {{180001, 3}, 1},
          {{180001, 3}, 2},   {{1801, 301}, 1},   {{1801, 301}, 2},   {{2, 90001, 3}, 2},
          {{2, 90001, 3}, 5}, {{91, 2, 3001}, 5}, {{1, 540001, 1}, 0}};
}

}  // namespace stoker::testing
