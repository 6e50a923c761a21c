#include <stoker/operators/batch/frame_indices.h>

#include <stoker/pipeline/frame.h>

namespace stoker::operators {

void check_frame_indices(std::string_view name, std::span<const int64_t> indices,
                         const Shape& shape, const Layout& layout) {
  require(shape.rank() > 0, "the input is a scalar, but it needs a first axis of frames");
  require(layout.empty() || is_sequence(layout), "the input's layout must start with F, but is ",
          layout, "; rename its first axis with per_frame(replace=True), or use a subscript");
  for (const int64_t index : indices) {
    require(index >= 0, "'", name, "' has ", index, ", but frames are numbered from 0");
    require(shape[0] == kUnknownExtent || index < shape[0], "'", name, "' has ", index,
            ", but the sequence has ", shape[0], " frames, which are numbered from 0");
  }
}

}  // namespace stoker::operators
