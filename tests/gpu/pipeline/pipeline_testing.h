#pragma once

#include <gmock/gmock.h>
#include <stoker/testing/faults.h>

namespace stoker::testing {

/// Compares dtype, layout, shapes, sources and values. Either batch may be on a GPU.
void expect_close(const TensorList& found, const TensorList& expected,
                  const Tolerance& tolerance = {});

/// int32 samples of the given lengths, whose elements count up from `first` through the batch.
TensorList ramps(const std::vector<int64_t>& lengths, int32_t first = 0);

/// The elements of all samples, in order, from any device.
std::vector<int32_t> flat(const TensorList& batch);

/// An `external_source`.
inline DataNode input(const char* name, Arguments arguments = {}) {
  arguments.push_back({"name", name});
  return fn("external_source", std::move(arguments));
}

}  // namespace stoker::testing
