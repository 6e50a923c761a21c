#pragma once

#include <stoker/kernels/context.h>
#include <stoker/kernels/gpu/context.h>
#include <stoker/pipeline/tensor_list.h>

#include <atomic>

namespace stoker {

/// Takes any number of host batches to a GPU in one transfer, from one pinned buffer. Samples that
/// are made in that buffer are not copied on the host at all.
class Upload {
 public:
  struct Item {
    TensorList batch;
    /// Whether a user will get it. Such a batch neither shares memory between its samples, nor
    /// keeps a much larger buffer alive.
    bool is_visible = false;
  };

  /// `capacity` is a guess at the bytes that will be needed. Throws `OutOfMemoryError`.
  Upload(const GpuContext& gpu, size_t capacity);

  /// Part of the pinned buffer, or null if it is full. Any thread may call it.
  Buffer claim(size_t bytes);

  /// Copies into the pinned buffer what is not there yet, moving to a larger one if need be.
  void gather(CpuContext& cpu, std::vector<Item> items);

  /// After `gather`: the bytes to be sent.
  size_t size() const { return used_; }

  /// Queues the transfer, and returns the items' batches on the device. `gpu` must be in a turn.
  std::vector<TensorList> send(GpuContext& gpu);

  /// A capacity for batches of about `bytes`, which ragged ones will seldom pass.
  static size_t capacity_for(size_t bytes) { return bytes + bytes / 4; }

 private:
  bool holds(const Tensor& sample) const;
  /// Of the items' samples that are outside the buffer.
  size_t missing_bytes() const;

  BufferPool pool_;
  Buffer pinned_;
  size_t capacity_;
  std::atomic<size_t> used_{0};
  std::vector<Item> items_;
};

}  // namespace stoker
