#pragma once

#include <stoker/pipeline/sample.h>

#include <optional>

namespace stoker {

/// Whether values with this layout are sequences, with a frame at each index of the first axis.
inline bool is_sequence(const Layout& layout) { return !layout.empty() && layout[0] == 'F'; }

/// One frame of a sample that is a sequence, or the whole of one that is not. A `PerSample`
/// argument that is read for a frame may be a sequence too, as `per_frame` makes it.
class Frame {
 public:
  /// `count` is empty unless the sample is a sequence.
  Frame(Sample& sample, int64_t index, std::optional<int64_t> count)
      : sample_(sample), index_(index), count_(count) {}

  Sample& sample() const { return sample_; }
  int64_t index() const { return index_; }

  /// This frame's part of an input or output.
  template <class Byte>
  BasicTensorView<Byte> of(const BasicTensorView<Byte>& whole) const {
    return count_ ? part(whole, index_) : whole;
  }

  /// This frame's part of an input that is a sequence, and all of one that is not. A sequence of
  /// one frame serves for all.
  ConstTensorView input(int input) const;

  /// Submits a task that does not depend on those of the other frames, and so shares their launch.
  /// Call it once for each frame; a second pass over the frames takes a second loop.
  template <class Task>
  void submit(const Task& task) const {
    index_ == 0 ? sample_.submit(task) : sample_.submit_beside(task);
  }

 private:
  template <class Byte>
  static BasicTensorView<Byte> part(BasicTensorView<Byte> view, int64_t index) {
    view.shape.erase(0);
    // While a GPU batch is learning its shapes, outputs have no memory.
    view.data = view.data == nullptr ? nullptr : view.data + index * view.size_bytes();
    return view;
  }

  Sample& sample_;
  int64_t index_;
  std::optional<int64_t> count_;
};

/// The number of frames, if `layout` is that of a sequence.
inline std::optional<int64_t> frame_count(const Layout& layout, const Shape& shape) {
  return is_sequence(layout) ? std::optional(shape[0]) : std::nullopt;
}

/// Calls `visit` with each of `count` frames, or without a count, once with the whole sample.
void for_each_frame(Sample& sample, std::optional<int64_t> count,
                    FunctionRef<void(const Frame&)> visit);

/// The same for the frames of the first input.
void for_each_frame(Sample& sample, FunctionRef<void(const Frame&)> visit);

}  // namespace stoker
