#include <stoker/kernels/masks/objects.h>

#include <stoker/kernels/masks/changes.h>

#include <limits>

// Masks are mostly long stretches of one label. So a vectorized pass finds those, and all else
// takes time by their number rather than by the mask's size.

namespace stoker::kernels {
namespace {

constexpr int32_t kLargestIndex = std::numeric_limits<int32_t>::max();

/// Adjacent elements of one label within one row, by their indices in the flattened mask.
struct LabelRun {
  int32_t start;
  int32_t end;
  int32_t label;
  /// An earlier run of the same object, or this one if none is known.
  int32_t parent;
};

/// An axis that is longer than 1.
struct LongAxis {
  int axis;
  int32_t extent;
  int32_t stride;
};

/// From the outermost. The last is that of the rows, and is there even if no axis is long.
std::vector<LongAxis> long_axes(const Shape& shape) {
  const Strides strides = dense_strides(shape, 1);
  std::vector<LongAxis> axes;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] > 1 || (axes.empty() && axis + 1 == shape.rank())) {
      axes.push_back(
          {axis, static_cast<int32_t>(shape[axis]), static_cast<int32_t>(strides[axis])});
    }
  }
  return axes;
}

int32_t label_at(const ConstTensorView& mask, int32_t index) {
  if (mask.dtype == DType::UInt8) {
    return static_cast<int32_t>(mask.data[index]);
  }
  const auto label = mask.get<int64_t>(index);
  if (!std::in_range<int32_t>(label)) {
    throw DataError("the mask has the label ", mask.get<double>(index),
                    ", but labels must fit in int32; renumber them");
  }
  return static_cast<int32_t>(label);
}

std::vector<LabelRun> find_runs(const ConstTensorView& mask, int32_t width, int32_t background) {
  constexpr int32_t kChunk = 4096;
  std::vector<LabelRun> runs;
  int32_t start = 0;
  int32_t row_end = width;
  int32_t label = label_at(mask, 0);
  const auto end_stretch = [&](int32_t end) {
    while (label != background && start < end) {
      if (start >= row_end) {
        row_end = start - start % width + width;
      }
      runs.push_back({start, std::min(end, row_end), label, static_cast<int32_t>(runs.size())});
      start = row_end;
    }
    start = end;
  };

  const auto size = static_cast<int32_t>(mask.size());
  int32_t changes[kChunk + 1];
  for (int32_t first = 1; first < size;) {
    const int32_t last = first + std::min(kChunk, size - first);
    const int32_t count = find_changes(mask.data, size_of(mask.dtype), first, last, changes);
    for (const int32_t index : std::span(changes, count)) {
      // Two true bools may differ in their bytes.
      if (const int32_t next = label_at(mask, index); next != label) {
        end_stretch(index);
        label = next;
      }
    }
    first = last;
  }
  end_stretch(size);
  return runs;
}

int32_t first_of_object(std::span<LabelRun> runs, int32_t run) {
  while (runs[run].parent != run) {
    runs[run].parent = runs[runs[run].parent].parent;
    run = runs[run].parent;
  }
  return run;
}

/// Joins each run to those of its label that it touches one step back along `axis`.
void join_along(std::span<LabelRun> runs, const LongAxis& axis) {
  const int32_t period = axis.stride * axis.extent;
  int32_t period_start = 0;
  int32_t earliest = 0;
  for (int32_t index = 0; index < std::ssize(runs); ++index) {
    const LabelRun run = runs[index];
    if (run.start - period_start >= period) {
      period_start = run.start - run.start % period;
    }
    const int32_t start = run.start - axis.stride;
    const int32_t end = run.end - axis.stride;
    if (start < period_start) {
      continue;
    }
    // Both loops stop at this run, at the latest.
    while (runs[earliest].end <= start) {
      ++earliest;
    }
    for (int32_t other = earliest; runs[other].start < end; ++other) {
      if (runs[other].label == run.label && runs[other].parent != runs[index].parent) {
        const int32_t a = first_of_object(runs, other);
        const int32_t b = first_of_object(runs, index);
        runs[std::max(a, b)].parent = std::min(a, b);
      }
    }
  }
}

/// Uses up the runs: each `parent` becomes the number of its object.
void measure_objects(std::span<LabelRun> runs, std::span<const LongAxis> axes,
                     MaskObjects& objects) {
  const int rank = objects.rank;
  for (int32_t index = 0; index < std::ssize(runs); ++index) {
    LabelRun& run = runs[index];
    if (run.parent == index) {
      run.parent = static_cast<int32_t>(objects.labels.size());
      objects.labels.push_back(run.label);
    } else {
      run.parent = runs[run.parent].parent;
    }
  }

  objects.corners.resize(objects.labels.size() * 2 * rank);
  for (size_t object = 0; object < objects.labels.size(); ++object) {
    int32_t* starts = &objects.corners[object * 2 * rank];
    std::fill_n(starts + rank, rank, 1);
    for (const LongAxis& axis : axes) {
      starts[axis.axis] = kLargestIndex;
    }
  }
  for (const LabelRun& run : runs) {
    int32_t* starts = &objects.corners[static_cast<size_t>(run.parent) * 2 * rank];
    const auto cover = [&](int axis, int32_t start, int32_t length) {
      starts[axis] = std::min(starts[axis], start);
      starts[rank + axis] = std::max(starts[rank + axis], start + length);
    };
    int32_t rest = run.start;
    for (const LongAxis& axis : axes.first(axes.size() - 1)) {
      const int32_t place = rest / axis.stride;
      rest -= place * axis.stride;
      cover(axis.axis, place, 1);
    }
    cover(axes.back().axis, rest, run.end - run.start);
  }
}

}  // namespace

MaskObjects find_objects(const ConstTensorView& mask, int32_t background) {
  require(mask.size() <= kLargestIndex, "the mask has ", mask.size(),
          " elements, but must have fewer than 2^31; crop it first");
  MaskObjects objects{.rank = mask.shape.rank()};
  if (mask.size() == 0) {
    return objects;
  }
  const std::vector<LongAxis> axes = long_axes(mask.shape);
  std::vector<LabelRun> runs = find_runs(mask, axes.back().extent, background);
  for (auto axis = axes.rbegin() + 1; axis != axes.rend(); ++axis) {
    join_along(runs, *axis);
  }
  measure_objects(runs, axes, objects);
  return objects;
}

}  // namespace stoker::kernels
