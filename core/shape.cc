#include <stoker/core/error.h>
#include <stoker/core/shape.h>

namespace stoker {
namespace {

// Leaves room to multiply by an element size and to add sizes without overflow.
constexpr int64_t kMaxVolume = int64_t{1} << 56;

void check_rank(int64_t rank) {
  require(rank >= 0 && rank <= Shape::kCapacity, "a tensor has ", rank, " axes, but at most ",
          kMaxRank, " are supported; merge some of them");
}

}  // namespace

Shape::Shape(std::span<const int64_t> extents) : rank_(static_cast<int>(extents.size())) {
  check_rank(std::ssize(extents));
  std::copy(extents.begin(), extents.end(), extents_.begin());
}

Shape Shape::filled(int rank, int64_t value) {
  check_rank(rank);
  Shape shape;
  shape.rank_ = rank;
  shape.extents_.fill(value);
  return shape;
}

void Shape::insert(int axis, int64_t extent) {
  check_rank(rank_ + 1);
  for (int i = rank_++; i > axis; --i) {
    extents_[i] = extents_[i - 1];
  }
  extents_[axis] = extent;
}

void Shape::erase(int axis) {
  std::copy(begin() + axis + 1, end(), begin() + axis);
  --rank_;
}

int64_t Shape::volume() const {
  // The nonzero extents are bounded even when the tensor is empty, as strides multiply them.
  int64_t product = 1;
  bool empty = false;
  for (const int64_t extent : *this) {
    require(extent >= 0, "the shape ", *this, " has a negative extent");
    empty |= extent == 0;
    const bool overflow = __builtin_mul_overflow(product, std::max<int64_t>(extent, 1), &product);
    require(!overflow && product <= kMaxVolume, "the shape ", *this,
            " has more elements than the limit of 2^56");
  }
  return empty ? 0 : product;
}

Strides dense_strides(const Shape& shape, int64_t element_size) {
  Strides strides = shape;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    strides[axis] = element_size;
    element_size *= shape[axis];
  }
  return strides;
}

std::string to_string(const Shape& shape) {
  std::string text = "(";
  for (int axis = 0; axis < shape.rank(); ++axis) {
    text += concat(axis > 0 ? ", " : "", shape[axis]);
  }
  return text + (shape.rank() == 1 ? ",)" : ")");
}

bool Box::is_inside(const Shape& bounds) const {
  if (start.rank() != bounds.rank() || shape.rank() != bounds.rank()) {
    return false;
  }
  for (int axis = 0; axis < bounds.rank(); ++axis) {
    if (start[axis] < 0 || shape[axis] < 0 || shape[axis] > bounds[axis] - start[axis]) {
      return false;
    }
  }
  return true;
}

std::string to_string(const Box& box) {
  std::string text = "[";
  for (int axis = 0; axis < box.shape.rank(); ++axis) {
    text += concat(axis > 0 ? ", " : "", box.start[axis], ":", box.end(axis));
  }
  return text + "]";
}

}  // namespace stoker
