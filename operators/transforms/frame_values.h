#pragma once

#include <stoker/pipeline/per_sample.h>

namespace stoker::operators {

/// Reads arguments for one frame, or while the graph is built, reads those that are constants. One
/// function can then check them early, and use them later.
class FrameValues {
 public:
  FrameValues() = default;
  explicit FrameValues(const Frame& frame) : frame_(&frame) {}

  template <class T>
  PerSampleValue<T>::Type operator()(const PerSample<T>& argument) const {
    if (frame_ != nullptr) {
      return argument(*frame_);
    }
    if constexpr (std::same_as<T, Tensor>) {
      return argument.constant().view();
    } else {
      return argument.constant();
    }
  }

 private:
  const Frame* frame_ = nullptr;
};

using ArgumentList = std::span<const PerSampleBase* const>;

/// Whether an input or one of `arguments` is a sequence.
bool has_any_sequence(const InputSpecs& inputs, ArgumentList arguments);

/// The length of those sequences, of which one with a single frame serves for any. Empty if there
/// is none.
std::optional<int64_t> common_frame_count(const Sample& sample, ArgumentList arguments);

}  // namespace stoker::operators
