#include <stoker/operators/detection/kept_boxes.h>

namespace stoker::operators {

std::span<const int32_t> output_kept_boxes(Sample& sample, int output, const ConstTensorView& rows,
                                           std::span<const RelativeBox> boxes,
                                           const BoxFormat& format, const CropSearch& search,
                                           const std::optional<CropWindow>& window) {
  require(std::in_range<int32_t>(boxes.size()), "there must be fewer than 2^31 boxes");
  std::span<int32_t> kept = sample.cpu().scratchpad().allocate<int32_t>(std::ssize(boxes));
  int64_t count = 0;
  for (int32_t index = 0; index < std::ssize(boxes); ++index) {
    if (!window || search.keeps(window->box, boxes[index])) {
      kept[count++] = index;
    }
  }
  kept = kept.first(count);
  if (!window) {
    output_kept_rows(sample, output, rows, kept);
    return kept;
  }
  float* row = sample.output(output, {count, rows.shape[1]}).values<float>().data();
  for (const int32_t index : kept) {
    format.write(boxes[index].seen_through(window->box), row);
    row += rows.shape[1];
  }
  return kept;
}

void output_kept_rows(Sample& sample, int output, const ConstTensorView& values,
                      std::span<const int32_t> kept) {
  Shape shape = values.shape;
  shape[0] = std::ssize(kept);
  const int64_t bytes = shape.slice(1, shape.rank()).volume() * size_of(values.dtype);
  std::byte* out = sample.output(output, shape).data;
  for (const int32_t index : kept) {
    out = std::copy_n(values.data + index * bytes, bytes, out);
  }
}

TensorSpec kept_rows_spec(const TensorSpec& values) {
  TensorSpec spec{values.dtype, values.shape};
  spec.shape[0] = kUnknownExtent;
  return spec;
}

}  // namespace stoker::operators
