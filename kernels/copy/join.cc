#include <stoker/kernels/copy/join.h>

#include <stoker/kernels/copy/strided_copy.h>

#include <algorithm>

namespace stoker::kernels {
namespace {

// The inputs take turns on a band of output rows that stays in cache.
constexpr int64_t kBandBytes = 32768;
// Fewer rows would not repay the set-up of a copy.
constexpr int64_t kShortestBand = 64;

struct Band {
  int64_t first_row;
  int64_t rows;
  int64_t row_bytes;
  std::byte* out;
};

void join_directly(std::span<const JoinInput> inputs, const Band& band) {
  std::byte* out = band.out;
  for (const auto& [data, width] : inputs) {
    strided_copy(data + band.first_row * width, {width, 1}, out, {band.row_bytes, 1},
                 {band.rows, width}, 1);
    out += width;
  }
}

// Rows of a few bytes would be stored one by one. As planes of `unit` bytes, they move in vectors.
void join_through_planes(std::span<const JoinInput> inputs, const Band& band, int64_t unit,
                         std::byte* planes) {
  const Strides planar{unit, band.rows * unit};
  std::byte* next = planes;
  for (const auto& [data, width] : inputs) {
    strided_copy(data + band.first_row * width, {width, unit}, next, planar,
                 {band.rows, width / unit}, unit);
    next += band.rows * width;
  }
  strided_copy(planes, planar, band.out, {band.row_bytes, unit}, {band.rows, band.row_bytes / unit},
               unit);
}

}  // namespace

int64_t JoinTask::row_bytes() const {
  int64_t bytes = 0;
  for (const JoinInput& input : inputs) {
    bytes += input.row_bytes;
  }
  return bytes;
}

void JoinTask::for_each_copy(FunctionRef<void(const CopyTask&)> visit) const {
  const Strides out_strides{row_bytes(), 1};
  std::byte* next = out;
  for (const auto& [data, width] : inputs) {
    const Shape shape{rows, width};
    visit({{data, DType::UInt8, shape, {width, 1}}, {next, DType::UInt8, shape, out_strides}});
    next += width;
  }
}

void run(CpuContext& cpu, const JoinTask& task) {
  const std::span<const JoinInput> inputs = task.inputs;
  const int64_t rows = task.rows;
  const int64_t row_bytes = task.row_bytes();
  if (rows == 0 || row_bytes == 0) {
    return;
  }
  if (rows < kShortestBand || inputs.size() == 1) {
    task.for_each_copy([&](const CopyTask& part) { run(cpu, part); });
    return;
  }

  int64_t width_bits = 0;
  for (const JoinInput& input : inputs) {
    width_bits |= input.row_bytes;
  }
  const int64_t unit = width_bits & -width_bits;
  const bool is_narrow = row_bytes <= 4 * std::ssize(inputs) && unit <= 4;
  const int64_t band_rows =
      std::max<int64_t>(kBandBytes / row_bytes / kShortestBand, 1) * kShortestBand;
  const int64_t bands = (rows + band_rows - 1) / band_rows;
  const int64_t parts = std::min(bands, copy_part_count(rows * row_bytes));
  const auto join_part = [&](CpuContext& worker, int64_t part) {
    const Scratchpad::Scope scope(worker.scratchpad());
    const int64_t planes_bytes = is_narrow ? std::min(band_rows, rows) * row_bytes : 0;
    std::byte* planes = worker.scratchpad().allocate<std::byte>(planes_bytes).data();
    for (int64_t index = part * bands / parts; index < (part + 1) * bands / parts; ++index) {
      const int64_t first = index * band_rows;
      const Band band{first, std::min(band_rows, rows - first), row_bytes,
                      task.out + first * row_bytes};
      if (is_narrow) {
        join_through_planes(inputs, band, unit, planes);
      } else {
        join_directly(inputs, band);
      }
    }
  };
  if (parts == 1) {
    join_part(cpu, 0);
  } else {
    cpu.parallel_for(parts, join_part);
  }
}

}  // namespace stoker::kernels
