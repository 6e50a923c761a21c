#include <stoker/operators/image/image_layout.h>

#include <algorithm>

namespace stoker::operators {

Layout image_layout_of(const TensorSpec& in, std::initializer_list<Layout> defaults) {
  if (in.layout.empty()) {
    const Layout* match = std::ranges::find(defaults, in.rank(), &Layout::size);
    require(match != defaults.end(), "the input has no layout, and its rank of ", in.rank(),
            " matches none of ", defaults, "; give it a layout with the axes H and W");
    return *match;
  }
  bool is_valid = in.layout.contains('H') && in.layout.contains('W');
  for (int axis = 0; axis < in.layout.size(); ++axis) {
    is_valid = is_valid && in.layout.find(in.layout[axis]) == axis;
  }
  require(is_valid,
          "the input's layout must have the axes H and W and no name twice, as \"HWC\" "
          "and \"FCHW\" do, but is ",
          in.layout);
  return in.layout;
}

}  // namespace stoker::operators
