#include <stoker/kernels/colour/colour_matrix.h>

#include <stoker/kernels/colour/parts.h>
#include <stoker/kernels/colour/pixel_runs.h>
#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/copy/copy_plan.h>

namespace stoker::kernels {
namespace {

constexpr int64_t kMatrixTilePixels = 1024;
// A thread's share of a large image.
constexpr int64_t kMatrixPartElements = int64_t{3} << 19;

/// Whether the task only reverses three bytes, or repeats one.
bool only_rearranges(const ColourMatrixTask& task) {
  bool does =
      task.in.dtype == DType::UInt8 && task.out.dtype == DType::UInt8 && task.out_channels() == 3;
  for (int row = 0; row < 3 && does; ++row) {
    does = task.matrix.offsets[row] == 0;
    for (int column = 0; column < task.in_channels(); ++column) {
      does &= task.matrix.weights[row][column] ==
              (column == (2 - row) % task.in_channels() ? 1.0F : 0.0F);
    }
  }
  return does;
}

class RunMapper {
 public:
  explicit RunMapper(const ColourMatrixTask& task)
      : task_(task),
        only_rearranges_(only_rearranges(task)),
        direct_(find_matrix_run(task.in.dtype, task.in_channels(), task.out.dtype,
                                task.out_channels())) {}

  int64_t in_bytes() const { return task_.in_channels() * size_of(task_.in.dtype); }
  int64_t out_bytes() const { return task_.out_channels() * size_of(task_.out.dtype); }

  void map(const std::byte* in, std::byte* out, int64_t count) const {
    if (only_rearranges_) {
      rearrange_channels(reinterpret_cast<const uint8_t*>(in), task_.in_channels(),
                         reinterpret_cast<uint8_t*>(out), count);
      return;
    }
    if (direct_ != nullptr) {
      direct_(task_.matrix, in, out, count);
      return;
    }
    const MatrixRun map_floats =
        find_matrix_run(DType::Float32, task_.in_channels(), DType::Float32, task_.out_channels());
    alignas(64) float before[3 * kMatrixTilePixels];
    alignas(64) float after[3 * kMatrixTilePixels];
    for (int64_t first = 0; first < count; first += kMatrixTilePixels) {
      const int64_t length = std::min(kMatrixTilePixels, count - first);
      to_float(in + first * in_bytes(), task_.in.dtype, before, length * task_.in_channels());
      map_floats(task_.matrix, before, after, length);
      from_float(after, out + first * out_bytes(), task_.out.dtype, length * task_.out_channels());
    }
  }

 private:
  const ColourMatrixTask& task_;
  bool only_rearranges_;
  MatrixRun direct_;
};

}  // namespace

void run(CpuContext& cpu, const ColourMatrixTask& task) {
  if (task.out.size() == 0) {
    return;
  }
  const RunMapper mapper(task);
  const MutableStridedView out = task.out;
  CopyPlan rows(task.in.data, task.in.strides, out.data, out.strides,
                out.shape.slice(0, out.shape.rank() - 1));
  const int64_t pixels = rows.take_dense_run(mapper.in_bytes(), mapper.out_bytes());
  const int64_t part_pixels = kMatrixPartElements / task.in_channels();
  rows.for_each_position([&](const std::byte* from, std::byte* to) {
    for_each_part(cpu, pixels, part_pixels, [&](CpuContext&, int64_t first, int64_t end) {
      mapper.map(from + first * mapper.in_bytes(), to + first * mapper.out_bytes(), end - first);
    });
  });
}

}  // namespace stoker::kernels
