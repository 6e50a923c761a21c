#pragma once

#include <stoker/pipeline/tensor_spec.h>

#include <optional>

namespace stoker {

/// The base of an operator whose batches are given to `Pipeline::feed_input`.
struct FeedArguments {
  std::optional<DType> dtype;
  std::optional<int> ndim;
  Layout layout;
  bool blocking = false;
  bool repeat_last = false;
  bool no_copy = false;
};

}  // namespace stoker
