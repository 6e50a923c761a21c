#include <stoker/core/hash.h>
#include <stoker/pipeline/constant.h>
#include <stoker/pipeline/order/sampler_parts.h>

namespace stoker {

std::vector<int64_t> read_integers(std::string_view name, const Tensor& values, int64_t most) {
  const ConstTensorView view = values.view();
  require(view.dtype != DType::Bool, "'", name, "' must be integers, not a mask of bools");
  std::vector<int64_t> integers;
  integers.reserve(view.size());
  try {
    check_list(view);
    while (std::ssize(integers) < view.size()) {
      integers.push_back(integer_at(view, std::ssize(integers), 0, most));
    }
  } catch (ArgumentError& error) {
    error.add_context(concat("'", name, "' at entry ", integers.size()));
    throw;
  }
  return integers;
}

void check_one_per_sample(std::string_view name, const Tensor& values, int64_t size) {
  const Shape& shape = values.shape();
  require(shape.volume() == size && (shape.rank() == 0 || shape[0] == size), "'", name,
          "' has the shape ", shape, ", but the dataset has ", size,
          " samples; give one entry for each, even if only some are read");
}

uint64_t derive_key_from_all(uint64_t key, std::span<const int64_t> values) {
  for (const int64_t value : values) {
    key = derive_key(key, value);
  }
  return derive_key(key, values.size());
}

}  // namespace stoker
