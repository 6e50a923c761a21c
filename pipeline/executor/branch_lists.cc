#include <stoker/pipeline/executor/branch_lists.h>

namespace stoker {

TensorList part_of(const TensorList& list, std::span<const int> places) {
  std::vector<Tensor> samples;
  samples.reserve(places.size());
  for (const int place : places) {
    samples.push_back(list[place]);
  }
  return TensorList(std::move(samples));
}

void fill_gaps(std::span<Tensor> samples, std::span<const int> places) {
  auto nearest = places.begin();
  for (int sample = 0; sample < std::ssize(samples); ++sample) {
    if (nearest + 1 != places.end() && nearest[1] == sample) {
      ++nearest;
    }
    if (*nearest != sample) {
      samples[sample] = samples[*nearest];
    }
  }
}

std::vector<Tensor> spread(std::vector<Tensor> part, std::span<const int> places, int size) {
  if (std::ssize(part) == size) {
    return part;
  }
  std::vector<Tensor> samples(size);
  for (size_t index = 0; index < part.size(); ++index) {
    samples[places[index]] = std::move(part[index]);
  }
  fill_gaps(samples, places);
  return samples;
}

}  // namespace stoker
