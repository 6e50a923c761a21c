#pragma once

#include <stoker/core/device.h>
#include <stoker/core/layout.h>
#include <stoker/core/tensor_view.h>
#include <stoker/scratchpad/buffer_pool.h>

#include <memory>
#include <string>

namespace stoker {

class TensorList;

/// Where a sample came from, such as a file's path. Values derived from a sample share it.
using SourceInfo = std::shared_ptr<const std::string>;

/// A dense row-major tensor that shares ownership of its memory. Copying one copies no elements.
class Tensor {
 public:
  /// No uint8 elements, and no memory.
  Tensor() : shape_{0}, capacity_(0) {}

  /// Wraps `memory`, which may be an aliasing pointer into anything that keeps it alive.
  Tensor(Buffer memory, DType dtype, const Shape& shape, const Layout& layout = {},
         Device device = {});

  /// Uninitialized memory from `pool`, on its device. Without one it is the host's.
  static Tensor allocate(DType dtype, const Shape& shape, const Layout& layout = {},
                         const BufferPool* pool = nullptr);

  /// No elements yet. An eager call that is given it as `out` resizes it silently.
  static Tensor empty(DType dtype, Device device = {});

  /// A copy of `values`, which are on the host.
  static Tensor copy_of(const ConstTensorView& values, const Layout& layout = {});

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  Device device() const { return device_; }
  const Buffer& memory() const { return memory_; }
  bool has_memory() const { return memory_ != nullptr; }

  /// On a GPU, its elements may be used only after `wait` or `order_before`.
  ConstTensorView view() const { return {memory_.get(), dtype_, shape_}; }
  /// Throws if the tensor is read-only.
  TensorView mutable_view() const;

  /// The elements. Throws unless `T` is their type, and they are on the host.
  template <Element T>
  std::span<const T> values() const {
    require(!device_.is_gpu(), "the tensor is on ", device_, "; move it to the host with to({})");
    return view().values<T>();
  }

  /// Sleeps until the GPU has computed it.
  void wait() const;
  /// Makes what is queued on `stream` from now on start after the GPU has computed it.
  void order_before(GpuStream stream) const;

  const Layout& layout() const { return layout_; }
  /// Throws unless `layout` is empty or names every axis.
  void set_layout(const Layout& layout);

  /// Null when unknown.
  const SourceInfo& source() const { return source_; }
  void set_source(SourceInfo source) { source_ = std::move(source); }

  /// True of memory borrowed from an array that may not be written.
  bool is_read_only() const { return read_only_; }
  void set_read_only() { read_only_ = true; }

  /// Whether it allocated its memory itself. One that wraps or aliases memory cannot be resized.
  bool is_resizable() const { return capacity_ >= 0; }
  /// The elements that fit without allocating.
  int64_t capacity() const { return is_resizable() ? capacity_ : shape_.volume(); }
  /// Makes room for `count` elements, keeping the present ones. Throws unless resizable.
  void reserve(int64_t count, const BufferPool* pool = nullptr);
  /// Takes `shape`, with unspecified values and no layout, in the same memory if that is large
  /// enough. Throws unless resizable.
  void resize(const Shape& shape, const BufferPool* pool = nullptr);

  // On a GPU, copies start after what is queued on the default stream, and are waited for.

  /// This tensor on `device`, with the same dtype. It shares memory if it is there already.
  Tensor to(Device device) const;
  /// This tensor converted as by `convert`. It shares memory if it has `dtype` already.
  Tensor astype(DType dtype) const;

  /// Another tensor in the same memory, starting `offset` bytes in. The caller ensures that it
  /// fits.
  Tensor alias(int64_t offset, DType dtype, const Shape& shape, const Layout& layout) const;
  /// A tensor like this one, in other memory.
  Tensor moved_to(Buffer memory, Device device) const;

 private:
  /// On this tensor's device.
  Tensor allocate_storage(const Shape& shape, const BufferPool* pool) const;
  /// The one sample of a newly made batch, with this tensor's shape and layout.
  Tensor own_result(const TensorList& flat) const;

  Buffer memory_;
  SourceInfo source_;
  Shape shape_;
  int64_t capacity_ = -1;
  Device device_;
  Layout layout_;
  DType dtype_ = DType::UInt8;
  bool read_only_ = false;
};

/// Throws unless `layout` is empty or has `rank` names.
void check_layout(const Layout& layout, int rank);

}  // namespace stoker
