#pragma once

#include <stoker/core/convert.h>
#include <stoker/core/dtype.h>
#include <stoker/core/shape.h>

#include <cstddef>
#include <span>

namespace stoker {

/// A dense row-major tensor in memory that someone else owns.
template <class Byte>
struct BasicTensorView {
  template <class T>
  using Like = std::conditional_t<std::is_const_v<Byte>, const T, T>;

  Byte* data = nullptr;
  DType dtype = DType::UInt8;
  Shape shape;

  int64_t size() const { return shape.volume(); }
  int64_t size_bytes() const { return size() * size_of(dtype); }
  std::span<Byte> bytes() const { return {data, static_cast<size_t>(size_bytes())}; }

  /// The elements. Throws unless `T` is their type.
  template <Element T>
  std::span<Like<T>> values() const {
    require(dtype == dtype_of<T>, "expected ", dtype_of<T>, " data, but got ", dtype);
    return {reinterpret_cast<Like<T>*>(data), static_cast<size_t>(size())};
  }

  /// Element `index` of the flattened tensor, through `convert`. Too slow for loops over pixels.
  template <Element T>
  T get(int64_t index) const {
    return visit_dtype(dtype, [&]<class Stored>() {
      if constexpr (std::same_as<Stored, bool>) {
        return convert<T>(data[index] != std::byte{0});  // A user's array may hold any byte.
      } else {
        return convert<T>(reinterpret_cast<const Stored*>(data)[index]);
      }
    });
  }

  /// The counterpart of `get`.
  template <Element T>
  void set(int64_t index, T value) const {
    visit_dtype(dtype, [&]<class Stored>() {
      reinterpret_cast<Stored*>(data)[index] = convert<Stored>(value);
    });
  }

  operator BasicTensorView<const std::byte>() const
    requires(!std::is_const_v<Byte>)
  {
    return {data, dtype, shape};
  }
};

using TensorView = BasicTensorView<std::byte>;
using ConstTensorView = BasicTensorView<const std::byte>;

/// A tensor with any byte strides, in memory that someone else owns. `data` is element (0, 0, ...).
template <class Byte>
struct BasicStridedView {
  Byte* data = nullptr;
  DType dtype = DType::UInt8;
  Shape shape;
  Strides strides;

  BasicStridedView() = default;
  BasicStridedView(Byte* origin, DType type, const Shape& extents, const Strides& steps)
      : data(origin), dtype(type), shape(extents), strides(steps) {}

  template <class Other>
    requires std::convertible_to<Other*, Byte*>
  BasicStridedView(const BasicTensorView<Other>& dense)
      : BasicStridedView(dense.data, dense.dtype, dense.shape,
                         dense_strides(dense.shape, size_of(dense.dtype))) {}

  template <class Other>
    requires(std::is_const_v<Byte> && !std::is_const_v<Other>)
  BasicStridedView(const BasicStridedView<Other>& other)
      : BasicStridedView(other.data, other.dtype, other.shape, other.strides) {}

  /// The part inside `box`, which must lie within the tensor.
  BasicStridedView crop(const Box& box) const {
    int64_t offset = 0;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      offset += box.start[axis] * strides[axis];
    }
    return {box.shape.volume() == 0 ? data : data + offset, dtype, box.shape, strides};
  }

  /// The same elements, with `axis` running backwards.
  BasicStridedView flip(int axis) const {
    BasicStridedView flipped = *this;
    if (shape.volume() > 0) {
      flipped.data += (shape[axis] - 1) * strides[axis];
      flipped.strides[axis] = -strides[axis];
    }
    return flipped;
  }
};

/// What kernels read. They write through a `TensorView` or a `MutableStridedView`.
using StridedView = BasicStridedView<const std::byte>;
using MutableStridedView = BasicStridedView<std::byte>;

}  // namespace stoker
