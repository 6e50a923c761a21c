#pragma once

#include <stoker/core/tensor_view.h>

#include <vector>

namespace stoker::operators {

/// The arguments of `_arithmetic` that describe the operands that were written as plain numbers.
struct LiteralArguments {
  std::vector<int> literals;
  bool literals_fit = true;

  /// Notes that the operand at `position` was written as `number`, a scalar on the host.
  void add(int position, const ConstTensorView& number);
};

}  // namespace stoker::operators
