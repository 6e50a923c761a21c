#include <stoker/operators/paste/paste_regions.h>

#include <cmath>

namespace stoker::operators {

void PasteRegions::validate_regions() const {
  require(!in_anchors.given() || !in_anchors_rel.given(),
          "give 'in_anchors' or 'in_anchors_rel', not both");
  require(!shapes.given() || !shapes_rel.given(), "give 'shapes' or 'shapes_rel', not both");
  require(!out_anchors.given() || !out_anchors_rel.given(),
          "give 'out_anchors' or 'out_anchors_rel', not both");
}

kernels::PastedLayer PasteRegions::region(const Frame& frame, int64_t index, int64_t count,
                                          const ConstTensorView& source,
                                          const Shape& canvas) const {
  // Sets the first two of `values` from whichever form of the argument was given.
  const auto read = [&](std::string_view name, const PerSample<Tensor>& absolute,
                        const PerSample<Tensor>& relative, const Shape& whole, bool rounds_up,
                        Shape values) {
    if (!absolute.given() && !relative.given()) {
      return values;
    }
    const ConstTensorView rows = absolute.given() ? absolute(frame) : relative(frame);
    require(rows.size() == 2 * count && (rows.shape.rank() == 1 || rows.shape[1] == 2), "'", name,
            absolute.given() ? "" : "_rel", "' must have the shape (", count,
            ", 2), with a row for each region, but has ", rows.shape);
    for (int axis = 0; axis < 2; ++axis) {
      if (absolute.given()) {
        const auto pixels = rows.get<double>(2 * index + axis);
        require(std::abs(pixels) <= INT32_MAX && pixels == std::floor(pixels), "'", name,
                "' must be whole numbers of pixels that fit in int32, but has ", pixels,
                "; for shares of a size, give '", name, "_rel'");
        values[axis] = static_cast<int64_t>(pixels);
        continue;
      }
      const auto share = rows.get<float>(2 * index + axis);
      require(share >= 0 && share <= 1, "'", name, "_rel' must be from 0 to 1, but has ", share);
      const float pixels = share * static_cast<float>(whole[axis]);
      values[axis] = static_cast<int64_t>(rounds_up ? std::ceil(pixels) : std::floor(pixels));
    }
    return values;
  };
  const Shape& size = source.shape;
  Box from;
  from.start = read("in_anchors", in_anchors, in_anchors_rel, size, false, {0, 0, 0});
  from.shape = read("shapes", shapes, shapes_rel, size, true,
                    {size[0] - from.start[0], size[1] - from.start[1], size[2]});
  const Box to{read("out_anchors", out_anchors, out_anchors_rel, canvas, false, {0, 0, 0}),
               from.shape};
  require(from.is_inside(size), "region ", index, " is taken from ", from,
          ", which is not inside its source of shape ", size);
  require(to.is_inside(canvas), "region ", index, " is put at ", to,
          ", which is not inside the canvas of shape ", canvas,
          "; give smaller 'shapes' or a larger 'output_size'");
  return {StridedView(source).crop(from), to.start};
}

}  // namespace stoker::operators
