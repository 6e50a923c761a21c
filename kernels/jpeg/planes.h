#pragma once

#include <stoker/kernels/jpeg/index.h>
#include <stoker/kernels/jpeg/lanes.h>
#include <stoker/kernels/jpeg/reduced_idct.h>

namespace stoker::kernels::jpeg {

/// Samples of one component.
struct Plane {
  uint8_t* data = nullptr;
  ptrdiff_t stride = 0;
  BlockSize block;

  uint8_t* row(ptrdiff_t y) const { return data + y * stride; }
};

/// Coding units from `top` to `bottom` and from `left` to `right`, without the last of each.
struct UnitBox {
  int top = 0;
  int bottom = 0;
  int left = 0;
  int right = 0;
};

/// Turns any box of a file's coding units into the samples of its components.
class PlaneDecoder {
 public:
  /// It lives in `scratch`, and makes only the first `components`. `index` has an entry for each of
  /// the scan's cells, but is not otherwise trusted.
  PlaneDecoder(Scratchpad& scratch, const Scan& scan, Index index, int components);

  /// The planes start at the box's first cell, and have room for whole cells. Returns false if
  /// libjpeg must decide, because the index does not fit the file or a block is out of all range.
  bool decode(const UnitBox& box, const std::array<Plane, 3>& planes);

 private:
  // What a lane is working on: the units from `unit` to `run_end` of a cell, which have no restart
  // marker between them.
  struct Job {
    int row = 0;
    int column = 0;  // In cells.
    int unit = 0;
    int run_end = 0;
    int cell_end = 0;
    size_t stop = 0;   // Where the run's bytes end in the file.
    size_t limit = 0;  // Where the cell's do.
    std::array<int16_t, 3> predictors{};
  };

  void start_cell(int lane, const UnitBox& box, int row, int column);
  void start_run(int lane, size_t position);
  void add_predictors(int lane);
  bool transform_cell(int lane, const UnitBox& box, const std::array<Plane, 3>& planes);

  const Scan& scan_;
  Index index_;
  int units_per_cell_;
  Lanes& lanes_;
  std::span<GroupQuantizers> quantizers_;
  std::array<Job, Lanes::kCount> jobs_;
};

}  // namespace stoker::kernels::jpeg
