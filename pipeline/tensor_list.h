#pragma once

#include <stoker/pipeline/tensor.h>
#include <stoker/pipeline/tensor_spec.h>

#include <optional>
#include <vector>

namespace stoker {

/// A batch: tensors of one dtype, rank, layout and device, whose shapes may differ. It shares
/// ownership of their memory, which nothing overwrites while any copy of it or its samples exists.
class TensorList {
 public:
  TensorList() = default;

  /// Throws unless there are samples and they agree in dtype, rank, layout and device.
  explicit TensorList(std::vector<Tensor> samples, std::optional<BufferPool> pool = {});

  /// The slices of `batch` along its first axis, without a copy. `layout` is that of one sample.
  static TensorList split(const Tensor& batch, const Layout& layout = {});

  /// Uninitialized samples, back to back in one buffer.
  static TensorList allocate(DType dtype, std::span<const Shape> shapes, const Layout& layout = {},
                             std::optional<BufferPool> pool = {});

  /// Samples that lie back to back in `whole`, which has enough elements.
  static TensorList divide(const Tensor& whole, std::span<const Shape> shapes,
                           const Layout& layout);

  /// `allocate` with this list's shapes, layout and sources.
  TensorList allocate_like(DType dtype, std::optional<BufferPool> pool) const;

  int size() const { return static_cast<int>(samples_.size()); }
  const Tensor& operator[](int index) const { return samples_[index]; }
  auto begin() const { return samples_.begin(); }
  auto end() const { return samples_.end(); }
  std::span<const Tensor> samples() const { return samples_; }
  std::vector<Tensor> take_samples() && { return std::move(samples_); }

  /// The dtype, the layout, and the extents that all samples share.
  const TensorSpec& spec() const { return spec_; }
  DType dtype() const { return spec_.dtype; }
  int rank() const { return spec_.rank(); }
  const Layout& layout() const { return spec_.layout; }
  Device device() const { return device_; }

  int64_t size_bytes() const;

  /// As `Tensor::wait` and `Tensor::order_before`, for every sample.
  void wait() const;
  void order_before(GpuStream stream) const;
  /// What those wait for.
  std::vector<std::shared_ptr<const GpuEvent>> ready_events() const;

  void set_layout(const Layout& layout);

  /// Whether all samples have one shape.
  bool is_uniform() const { return spec_.shape.is_known(); }
  /// Whether the samples lie back to back in one buffer.
  bool is_contiguous() const;

  /// The batch as one tensor, with the samples along a new first axis. It shares memory when the
  /// list is contiguous, and is a copy otherwise. Throws unless the list is uniform.
  Tensor as_tensor() const;

  /// A contiguous copy. On the host it is from `pool`, or else the pool that this list came from.
  TensorList clone(const std::optional<BufferPool>& pool = {}) const;

  /// As `Tensor::to` and `Tensor::astype`, for every sample.
  TensorList to(Device device) const;
  TensorList astype(DType dtype) const;

 private:
  std::vector<Tensor> samples_;
  TensorSpec spec_;
  Device device_;
  std::optional<BufferPool> pool_;
};

/// The elements of all `shapes`.
int64_t total_volume(std::span<const Shape> shapes);

}  // namespace stoker
