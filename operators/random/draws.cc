#include <stoker/operators/random/draws.h>

#include <stoker/kernels/copy/item_mover.h>
#include <stoker/operators/tensor/shape_argument.h>

#include <bit>

namespace stoker::operators {

void Draws::validate() const { to_shape(shape.constant()); }

std::optional<Shape> Draws::infer_shape(const InputSpecs& inputs, int shape_like_input) const {
  if (inputs.size() > shape_like_input) {
    require(!shape.given(), "give 'shape' or an input to copy the shape of, not both");
    return inputs[shape_like_input].shape;
  }
  return infer_shape_argument(inputs, shape);
}

std::optional<TensorSpec> Draws::infer_spec(const InputSpecs& inputs, DType dtype) const {
  const std::optional<Shape> known = infer_shape(inputs);
  return known ? std::optional(TensorSpec{dtype, *known}) : std::nullopt;
}

Shape Draws::shape_for(Sample& sample, int shape_like_input) const {
  return sample.input_count() > shape_like_input ? sample.input_shape(shape_like_input)
                                                 : to_shape(shape(sample));
}

void fill_with_picks(std::span<std::byte> out, std::span<const std::byte> entries,
                     size_t entry_bytes, Rng& rng) {
  if (out.empty()) {
    return;
  }
  const uint64_t count = entries.size() / entry_bytes;
  const uint64_t mask = std::bit_ceil(count) - 1;
  const bool is_wide = mask > UINT32_MAX;
  std::array<uint64_t, 256> picks;
  while (!out.empty()) {
    const size_t wanted = std::min(picks.size(), out.size() / entry_bytes);
    // As `Rng::below`, whose branch on each rejected number costs more than drawing it.
    for (size_t kept = 0; kept < wanted; kept += picks[kept] < count ? 1 : 0) {
      picks[kept] = (is_wide ? rng.next_u64() : rng.next_u32()) & mask;
    }
    kernels::with_item_mover(static_cast<int64_t>(entry_bytes), [&](auto move) {
      for (size_t index = 0; index < wanted; ++index) {
        move(out.data() + index * entry_bytes, entries.data() + picks[index] * entry_bytes);
      }
    });
    out = out.subspan(wanted * entry_bytes);
  }
}

}  // namespace stoker::operators
