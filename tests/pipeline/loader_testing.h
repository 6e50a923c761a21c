#pragma once

#include <stoker/pipeline/loader.h>

#include <numeric>

#include "pipeline/test_operators.h"

namespace stoker::testing {

using Values = std::vector<int64_t>;

/// 0, 1, ..., `count` - 1.
inline Values up_to(int64_t count) {
  Values all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

inline DataNode shuffled(int64_t size, Arguments more = {}) {
  more.insert(more.end(), {{"size", size}, {"random_shuffle", true}});
  return call("counter", {}, std::move(more));
}

/// The elements of one output, for each batch of the next epoch.
inline std::vector<Values> read_epoch(Loader& loader, int output = 0) {
  std::vector<Values> batches;
  for (const Batch& batch : loader) {
    batches.push_back(flat(batch.samples(output)));
  }
  return batches;
}

}  // namespace stoker::testing
