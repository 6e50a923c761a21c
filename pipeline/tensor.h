#pragma once

#include <stoker/core/device.h>
#include <stoker/core/layout.h>
#include <stoker/core/tensor_view.h>
#include <stoker/scratchpad/buffer_pool.h>

#include <memory>
#include <string>

namespace stoker {

/// Where a sample came from, such as a file's path. Values derived from a sample share it.
using SourceInfo = std::shared_ptr<const std::string>;

/// A dense row-major tensor that shares ownership of its memory. Copying one copies no elements.
class Tensor {
 public:
  /// No elements, and no memory.
  Tensor() : shape_{0} {}

  /// Wraps `memory`, which may be an aliasing pointer into anything that keeps it alive.
  Tensor(Buffer memory, DType dtype, const Shape& shape, const Layout& layout = {});

  /// Uninitialized host memory, from `pool` if there is one.
  static Tensor allocate(DType dtype, const Shape& shape, const Layout& layout = {},
                         const BufferPool* pool = nullptr);

  /// A copy of `values`.
  static Tensor copy_of(const ConstTensorView& values, const Layout& layout = {});

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  Device device() const { return device_; }
  const Buffer& memory() const { return memory_; }
  bool has_memory() const { return memory_ != nullptr; }

  ConstTensorView view() const { return {memory_.get(), dtype_, shape_}; }
  /// Throws if the tensor is read-only.
  TensorView mutable_view() const;

  /// The elements. Throws unless `T` is their type.
  template <Element T>
  std::span<const T> values() const {
    return view().values<T>();
  }

  const Layout& layout() const { return layout_; }
  /// Throws unless `layout` is empty or names every axis.
  void set_layout(const Layout& layout);

  /// Null when unknown.
  const SourceInfo& source() const { return source_; }
  void set_source(SourceInfo source) { source_ = std::move(source); }

  /// True of memory borrowed from an array that may not be written.
  bool is_read_only() const { return read_only_; }
  void set_read_only() { read_only_ = true; }

  /// Another tensor in the same memory, starting `offset` bytes in. The caller ensures that it
  /// fits.
  Tensor alias(int64_t offset, DType dtype, const Shape& shape, const Layout& layout) const;

 private:
  Buffer memory_;
  SourceInfo source_;
  Shape shape_;
  Device device_;
  Layout layout_;
  DType dtype_ = DType::UInt8;
  bool read_only_ = false;
};

/// Throws unless `layout` is empty or has `rank` names.
void check_layout(const Layout& layout, int rank);

}  // namespace stoker
