#pragma once

// The checks that every built-in operator passes, for a GoogleTest test of another operator. Link
// `Stoker::testing`, register the operator or load its plugin, and give an example of its use:
//
//   DataNode example(const ExampleInputs& in) { return fn("example.solarize", in.image); }
//   TEST(Solarize, PassesTheCommonChecks) { check_operator("example.solarize", example); }

#include <gtest/gtest.h>
#include <stoker/testing/faults.h>

namespace stoker::testing {
namespace detail {

inline void report(const Faults& faults, std::source_location where) {
  for (const std::string& fault : faults) {
    ADD_FAILURE_AT(where.file_name(), static_cast<int>(where.line())) << fault;
  }
}

}  // namespace detail

/// Fails the test unless the operator `name`, in which `example` ends, describes itself and its
/// arguments in sentences; gives the same output at any thread count, after other batches and after
/// serialization; and gives a result or a user's error for samples with no elements.
inline void check_operator(std::string_view name, const Example& example,
                           std::source_location where = std::source_location::current()) {
  detail::report(detail::find_faults(name, example), where);
}

/// Fails the test unless the operator gives the same on a GPU as on the CPU, with pooled memory and
/// without. `example` is written for the CPU. Skips the test if there is no GPU.
inline void check_operator_on_gpu(std::string_view name, const Example& example,
                                  const Tolerance& tolerance = {},
                                  std::source_location where = std::source_location::current()) {
  if (!detail::has_gpu()) {
    GTEST_SKIP() << "There is no GPU, or this Stoker was built without CUDA.";
  }
  detail::report(detail::find_gpu_faults(name, example, tolerance), where);
}

}  // namespace stoker::testing
