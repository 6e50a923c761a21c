#include <stoker/kernels/jpeg/planes.h>

#include <algorithm>

namespace stoker::kernels::jpeg {

PlaneDecoder::PlaneDecoder(Scratchpad& scratch, const Scan& scan, Index index, int components)
    : scan_(scan),
      index_(index),
      units_per_cell_(scan.sampling.units_per_cell()),
      lanes_(*new (scratch.allocate<Lanes>(1).data()) Lanes),
      quantizers_(scratch.allocate<GroupQuantizers>(components)) {
  lanes_.prepare(scan);
  for (int c = 0; c < components; ++c) {
    quantizers_[c].fill(scan.components[c].quantizers);
  }
}

bool PlaneDecoder::decode(const UnitBox& box, const std::array<Plane, 3>& planes) {
  const int first_column = box.left / units_per_cell_;
  int row = box.top;
  int column = first_column;
  const auto start_next = [&](int lane) {
    if (row == box.bottom) {
      lanes_.set_idle(lane);
      return false;
    }
    start_cell(lane, box, row, column);
    if (++column * units_per_cell_ >= box.right) {
      column = first_column;
      ++row;
    }
    return true;
  };

  int busy = 0;
  for (int lane = 0; lane < Lanes::kCount; ++lane) {
    busy += start_next(lane) ? 1 : 0;
  }
  while (busy > 0) {
    const int lane = lanes_.run();
    if (lane < 0) {
      return false;
    }
    add_predictors(lane);
    if (Job& job = jobs_[lane]; job.run_end < job.cell_end) {
      job.unit = job.run_end;
      job.predictors = {};
      start_run(lane, (job.stop + 2) * 8);
    } else if (!transform_cell(lane, box, planes)) {
      return false;
    } else if (!start_next(lane)) {
      --busy;
    }
  }
  return true;
}

void PlaneDecoder::start_cell(int lane, const UnitBox& box, int row, int column) {
  const size_t cell = static_cast<size_t>(row) * scan_.cell_columns() + column;
  const size_t position = index_[cell].position();
  const size_t end =
      cell + 1 < index_.size() ? index_[cell + 1].position() / 8 + 1 : scan_.file.size();
  jobs_[lane] = {.row = row,
                 .column = column,
                 .cell_end = std::min(units_per_cell_, box.right - column * units_per_cell_),
                 .limit = end,
                 .predictors = index_[cell].predictors};
  start_run(lane, position);
}

void PlaneDecoder::start_run(int lane, size_t position) {
  Job& job = jobs_[lane];
  job.run_end = job.cell_end;
  if (const int interval = scan_.restart_interval; interval > 0) {
    const int unit = job.row * scan_.unit_columns() + job.column * units_per_cell_ + job.unit;
    job.run_end = std::min(job.run_end, job.unit + interval - unit % interval);
  }
  const size_t begin = position / 8;
  const size_t end = std::min(job.limit, begin + Lanes::kMaxCellBytes);
  job.stop = unstuff(scan_.file, begin, end, lanes_.lanes[lane].bytes.data()).stop;
  const int blocks = scan_.sampling.blocks();
  lanes_.start(lane, static_cast<int>(position % 8), job.unit * blocks, job.run_end * blocks);
}

void PlaneDecoder::add_predictors(int lane) {
  const Job& job = jobs_[lane];
  const Sampling sampling = scan_.sampling;
  auto [luma, blue, red] = job.predictors;
  int block = job.unit * sampling.blocks();
  const auto accumulate = [&](int16_t& predictor) {
    int16_t& dc = lanes_.lanes[lane].coefficients[lanes_.dc_place(block++)];
    dc = predictor = static_cast<int16_t>(predictor + dc);
  };
  for (int unit = job.unit; unit < job.run_end; ++unit) {
    for (int i = 0; i < sampling.luma_blocks(); ++i) {
      accumulate(luma);
    }
    if (sampling.components == 3) {
      accumulate(blue);
      accumulate(red);
    }
  }
}

bool PlaneDecoder::transform_cell(int lane, const UnitBox& box,
                                  const std::array<Plane, 3>& planes) {
  const Job& job = jobs_[lane];
  auto& coefficients = lanes_.lanes[lane].coefficients;
  const int first_unit = std::max(0, box.left - job.column * units_per_cell_);
  const int column = job.column - box.left / units_per_cell_;
  bool is_in_range = true;
  for (int c = 0; c < std::ssize(quantizers_); ++c) {
    const int across = c == 0 ? scan_.sampling.across : 1;
    const int down = c == 0 ? scan_.sampling.down : 1;
    const Plane& plane = planes[c];
    const int first = first_unit * across;
    const int end = job.cell_end * across;
    for (int y = 0; y < down; ++y) {
      const int16_t* in = &coefficients[(first_slot(scan_.sampling, c) + 8 * y) * 64];
      uint8_t* out = plane.row(((job.row - box.top) * down + y) * plane.block.height) +
                     column * units_per_cell_ * across * plane.block.width;
      is_in_range &=
          plane.block.height == 8
              ? inverse_transform(in, first, end, quantizers_[c], out, plane.stride)
              : reduced_transform(in, first, end, quantizers_[c], plane.block, out, plane.stride);
    }
  }
  std::fill_n(coefficients.begin(), units_per_cell_ * scan_.sampling.blocks() * 64, 0);
  return is_in_range;
}

}  // namespace stoker::kernels::jpeg
