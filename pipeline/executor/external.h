#pragma once

#include <stoker/pipeline/tensor_list.h>

#include <exception>

// An external operator's work is done outside the executor, such as by Python or its workers, so
// that no thread of the pool waits for it.

namespace stoker {

struct ExternalRequest {
  /// Each request must be answered once, in any order. Late answers are ignored.
  int64_t ticket = 0;
  /// The node's `name`.
  std::string name;
  /// For a reader, the samples to read.
  std::vector<int64_t> indices;
  /// One for each sample, which depends on the same things as an operator's random numbers.
  std::vector<uint64_t> seeds;
  std::vector<TensorList> inputs;
};

struct ExternalAnswer {
  /// One list for each output, without the bad samples. None if all are bad.
  std::vector<TensorList> outputs;
  /// Which samples count as a `DataError`, in ascending order, and why.
  std::vector<std::pair<int, std::string>> bad_samples;
  /// Fails the batch instead.
  std::exception_ptr error;
};

}  // namespace stoker
