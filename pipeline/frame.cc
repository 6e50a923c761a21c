#include <stoker/pipeline/frame.h>

namespace stoker {

ConstTensorView Frame::input(int input) const {
  const ConstTensorView values = sample_.input(input);
  if (!is_sequence(sample_.input_spec(input).layout)) {
    return values;
  }
  require(count_.has_value(),
          "it has a value for each frame, but the data is no sequence; give the data a layout that "
          "starts with F");
  const int64_t given = values.shape[0];
  require(given == 1 || given == *count_, "it has values for ", given,
          " frames, but the sequence has ", *count_, "; give one for each, or one for all");
  return part(values, given == 1 ? 0 : index_);
}

void for_each_frame(Sample& sample, std::optional<int64_t> count,
                    FunctionRef<void(const Frame&)> visit) {
  for (int64_t index = 0; index < count.value_or(1); ++index) {
    visit(Frame(sample, index, count));
  }
}

void for_each_frame(Sample& sample, FunctionRef<void(const Frame&)> visit) {
  for_each_frame(sample, frame_count(sample.input_spec(0).layout, sample.input_shape(0)), visit);
}

}  // namespace stoker
