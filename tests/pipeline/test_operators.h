#pragma once

#include <stoker/pipeline/node.h>
#include <stoker/pipeline/pipeline.h>
#include <stoker/pipeline/registry.h>

#include <atomic>

// Small operators that show what the executor does with them. All values are int64.
//
//   counter(size)          a reader whose sample is its index
//   feed                   an input
//   draw                   one random number
//   ramp(n)                [0, 1, ..., n - 1], computed by region
//   head(x, count)         the first `count` elements, read as a region
//   add(x, amount)         adds `amount`, which may differ per sample
//   fail_on(x, multiple)   a DataError where x is a positive multiple
//   flatten(x)             a view
//   center(x)              subtracts the sum of the whole batch from each element
//   gathered(x)            a copy, made by a batch operator
//   remote(x)              an external operator
//   remote_reader          an external reader of 10 samples

namespace stoker::testing {

const Registry& test_registry();

/// The first output of one of the operators above.
DataNode call(std::string_view name, std::vector<DataNode> inputs = {}, Arguments arguments = {});

/// How many elements `ramp` has computed, and how many samples `counter` has read.
extern std::atomic<int64_t> ramp_elements;
extern std::atomic<int64_t> samples_read;

/// The elements of all samples, in order.
std::vector<int64_t> flat(const TensorList& batch);

/// The elements of one output over the next `batches` batches.
std::vector<int64_t> take(Pipeline& pipeline, int batches, int output = 0);

/// A batch of scalars.
TensorList scalars(const std::vector<int64_t>& values);

}  // namespace stoker::testing
