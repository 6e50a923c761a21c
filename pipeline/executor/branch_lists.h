#pragma once

#include <stoker/pipeline/tensor_list.h>

// A value that is made in a branch still has a list of the whole batch's length, so that a sample
// has one number throughout. The samples that do not take the branch repeat a neighbour that does,
// which nothing reads and an upload sends once. If none takes it, the list is empty.

namespace stoker {

/// The samples of `list` at `places`, of which there must be some.
TensorList part_of(const TensorList& list, std::span<const int> places);

/// Gives the samples that are not at `places`, which ascend, the value of a neighbour that is.
void fill_gaps(std::span<Tensor> samples, std::span<const int> places);

/// `size` samples, with those of `part` at `places` and the gaps filled.
std::vector<Tensor> spread(std::vector<Tensor> part, std::span<const int> places, int size);

}  // namespace stoker
