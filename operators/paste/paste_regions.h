#pragma once

#include <stoker/kernels/paste/layers.h>
#include <stoker/pipeline/schema.h>

namespace stoker::operators {

/// The arguments of `multi_paste` that say which part of each source goes where.
struct PasteRegions {
  PerSample<Tensor> in_anchors;
  PerSample<Tensor> in_anchors_rel;
  PerSample<Tensor> shapes;
  PerSample<Tensor> shapes_rel;
  PerSample<Tensor> out_anchors;
  PerSample<Tensor> out_anchors_rel;

  template <class Op>
  static void describe_regions(Schema<Op>& schema) {
    schema
        .arg("in_anchors", &PasteRegions::in_anchors,
             "Where each region starts in its source, as rows of (y, x). By default, at 0.")
        .arg("in_anchors_rel", &PasteRegions::in_anchors_rel,
             "`in_anchors` as shares of the source's size, rounded down.")
        .arg("shapes", &PasteRegions::shapes,
             "Each region's size, as rows of (height, width). By default, the rest of its source.")
        .arg("shapes_rel", &PasteRegions::shapes_rel,
             "`shapes` as shares of the source's size, rounded up.")
        .arg("out_anchors", &PasteRegions::out_anchors,
             "Where each region starts on the canvas, as rows of (y, x). By default, at 0.")
        .arg("out_anchors_rel", &PasteRegions::out_anchors_rel,
             "`out_anchors` as shares of the canvas's size, rounded down.");
  }

  /// Refuses both forms of one argument together.
  void validate_regions() const;

  /// Region `index` of `count`, given one frame of its HWC source, and the canvas's shape.
  kernels::PastedLayer region(const Frame& frame, int64_t index, int64_t count,
                              const ConstTensorView& source, const Shape& canvas) const;
};

}  // namespace stoker::operators
