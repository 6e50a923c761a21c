#pragma once

#include <stoker/core/random.h>
#include <stoker/core/tensor_view.h>

#include <sys/mman.h>
#include <unistd.h>

#include <numeric>
#include <vector>

namespace stoker::testing {

/// Calls `visit(position)` for every element of a tensor of `shape`, in row-major order.
template <class Visit>
void for_each_element(const Shape& shape, const Visit& visit) {
  Coordinates position = Shape::filled(shape.rank(), 0);
  for (int64_t left = shape.volume(); left > 0; --left) {
    visit(position);
    for (int axis = shape.rank() - 1; axis >= 0 && ++position[axis] == shape[axis]; --axis) {
      position[axis] = 0;
    }
  }
}

/// Random bytes laid out with the given strides. The lowest element follows a page that cannot be
/// touched, or the highest precedes one.
class StridedTensor {
 public:
  StridedTensor(const Shape& shape, const Strides& strides, int64_t element_size, Rng& rng)
      : shape_(shape), strides_(strides) {
    int64_t below = 0;
    int64_t size = element_size;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      const int64_t reach = std::max<int64_t>(shape[axis] - 1, 0) * strides[axis];
      below -= std::min<int64_t>(reach, 0);
      size += std::abs(reach);
    }
    const int64_t page = sysconf(_SC_PAGESIZE);
    const int64_t usable = (size + page - 1) / page * page;
    mapped_size_ = usable + 2 * page;
    mapping_ = mmap(nullptr, mapped_size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    std::byte* first = static_cast<std::byte*>(mapping_) + page;
    require(mapping_ != MAP_FAILED && mprotect(first, usable, PROT_READ | PROT_WRITE) == 0,
            "cannot map ", usable, " bytes");
    bytes_ = {first + (rng.below(2) == 0 ? 0 : usable - size), static_cast<size_t>(size)};
    origin_ = bytes_.data() + below;
    uint64_t state = rng.next_u64();
    for (std::byte& byte : bytes_) {
      state = state * 6364136223846793005U + 1;
      byte = static_cast<std::byte>(state >> 56);
    }
  }

  StridedTensor(const StridedTensor&) = delete;
  StridedTensor& operator=(const StridedTensor&) = delete;
  ~StridedTensor() { munmap(mapping_, mapped_size_); }

  MutableStridedView view(DType dtype) const { return {origin_, dtype, shape_, strides_}; }
  std::byte* origin() const { return origin_; }

  std::byte* at(const Coordinates& position) const {
    return origin_ +
           std::inner_product(position.begin(), position.end(), strides_.begin(), int64_t{0});
  }

  /// Everything from the lowest element to the highest, gaps included.
  std::span<std::byte> bytes() const { return bytes_; }
  std::vector<std::byte> snapshot() const { return {bytes_.begin(), bytes_.end()}; }

 private:
  Shape shape_;
  Strides strides_;
  void* mapping_;
  size_t mapped_size_;
  std::span<std::byte> bytes_;
  std::byte* origin_;
};

/// Strides of a tensor whose axes may be permuted, reversed and spaced out, and whose elements do
/// not overlap.
inline Strides random_strides(const Shape& shape, int64_t element_size, Rng& rng) {
  std::vector<int> order(shape.rank());
  std::iota(order.rbegin(), order.rend(), 0);
  while (shape.rank() > 1 && rng.below(2) == 0) {
    std::swap(order[rng.below(order.size())], order[rng.below(order.size())]);
  }
  Strides strides = shape;
  int64_t stride = element_size;
  for (const int axis : order) {
    if (rng.below(6) == 0) {
      stride += element_size * static_cast<int64_t>(1 + rng.below(3));
    }
    strides[axis] = rng.below(4) == 0 ? -stride : stride;
    stride *= std::max<int64_t>(shape[axis], 1);
  }
  return strides;
}

}  // namespace stoker::testing
