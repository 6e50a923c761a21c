#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

namespace stoker {

/// The most axes that one sample may have.
inline constexpr int kMaxRank = 8;

/// An extent that is not known until the sample is seen.
inline constexpr int64_t kUnknownExtent = -1;

/// One integer per axis, outermost first, held without allocation. There is room for one axis more
/// than `kMaxRank`, for a batch viewed as one tensor.
class Shape {
 public:
  static constexpr int kCapacity = kMaxRank + 1;

  /// The shape of a scalar.
  Shape() = default;
  Shape(std::initializer_list<int64_t> extents) : Shape(std::span(extents)) {}
  explicit Shape(std::span<const int64_t> extents);

  /// `rank` axes that all hold `value`.
  static Shape filled(int rank, int64_t value);

  int rank() const { return rank_; }
  int64_t& operator[](int axis) { return extents_[axis]; }
  int64_t operator[](int axis) const { return extents_[axis]; }
  int64_t* begin() { return extents_.data(); }
  int64_t* end() { return begin() + rank_; }
  const int64_t* begin() const { return extents_.data(); }
  const int64_t* end() const { return begin() + rank_; }

  void push_back(int64_t extent) { insert(rank_, extent); }
  void insert(int axis, int64_t extent);
  void erase(int axis);

  /// The axes in [first, last).
  Shape slice(int first, int last) const {
    return Shape(std::span(begin() + first, begin() + last));
  }

  /// The number of elements. Throws if an extent is negative or the product passes 2^56.
  int64_t volume() const;

  /// Whether no extent is `kUnknownExtent`.
  bool is_known() const { return std::find(begin(), end(), kUnknownExtent) == end(); }

  friend bool operator==(const Shape& a, const Shape& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }

 private:
  std::array<int64_t, kCapacity> extents_{};
  int rank_ = 0;
};

/// A position in a tensor, which may lie outside it.
using Coordinates = Shape;

/// The distance in bytes between neighbours along each axis. It may be negative or zero.
using Strides = Shape;

/// The strides of a row-major tensor without gaps.
Strides dense_strides(const Shape& shape, int64_t element_size);

/// As Python prints a tuple: "(2, 3)".
std::string to_string(const Shape& shape);

/// A rectangular part of a tensor, with an entry for every axis.
struct Box {
  Coordinates start;
  Shape shape;

  static Box whole(const Shape& shape) { return {Shape::filled(shape.rank(), 0), shape}; }

  int64_t end(int axis) const { return start[axis] + shape[axis]; }
  bool is_inside(const Shape& bounds) const;

  friend bool operator==(const Box&, const Box&) = default;
};

/// As Python writes a subscript: "[0:2, 1:3]".
std::string to_string(const Box& box);

}  // namespace stoker
