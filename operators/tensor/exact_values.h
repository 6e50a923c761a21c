#pragma once

#include <stoker/pipeline/tensor.h>

#include <optional>

namespace stoker::operators {

/// What becomes of a number with a fraction where an integer is wanted.
enum class Fractions { Round, Refuse };

/// Throws the `ArgumentError` for a value that `dtype` cannot hold, calling it `what`.
[[noreturn]] void refuse_value(std::string_view what, double value, DType dtype);

/// Converts values that a user gave to as many elements of `to`, one at a time. Floats round to
/// nearest, but a value that the dtype cannot hold is an error, which calls it `what`.
void convert_exactly(const ConstTensorView& from, const TensorView& to, std::string_view what,
                     Fractions fractions);

/// An argument that is one number, or else `otherwise`, as a scalar of `dtype`.
Tensor exact_scalar(const std::optional<Tensor>& argument, int otherwise, DType dtype,
                    std::string_view what, Fractions fractions);

}  // namespace stoker::operators
