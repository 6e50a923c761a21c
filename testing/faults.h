#pragma once

#include <stoker/testing/example.h>

// What `testing.h` reports. This part is compiled without GoogleTest, so it suits any version of
// it.

namespace stoker::testing::detail {

/// A message for each check that failed.
using Faults = std::vector<std::string>;

Faults find_faults(std::string_view name, const Example& example);

bool has_gpu();

/// With `is_only_uploaded`, the operator stays on the CPU, and its outputs go to the GPU.
Faults find_gpu_faults(std::string_view name, const Example& example, const Tolerance& tolerance,
                       bool is_only_uploaded = false);

/// The first difference in dtype, layout, shapes, sources or values, or else an empty string.
/// Either batch may be on a GPU.
std::string find_difference(const TensorList& found, const TensorList& expected,
                            const Tolerance& tolerance);

}  // namespace stoker::testing::detail
