#include <stoker/kernels/pad/pad.h>

#include <deque>

#include "gpu/support/gpu_test.h"
#include "gpu/support/mirrored_tensor.h"

namespace stoker::testing {
namespace {

using kernels::PadMode;
using kernels::PadTask;

constexpr PadMode kModes[] = {PadMode::Constant, PadMode::Reflect, PadMode::Symmetric,
                              PadMode::Edge, PadMode::Wrap};

/// Runs each task on the CPU as it is added, and all of them as one batch on the GPU.
class GpuPad : public GpuTest {
 protected:
  void add(DType dtype, const Shape& shape, const Shape& before, const Shape& after, PadMode mode) {
    const kernels::Padding padding{before, after, mode,
                                   std::bit_cast<std::array<std::byte, 8>>(rng.next_u64())};
    const MirroredTensor& in = inputs_.emplace_back(tensors, dtype, shape, rng);
    const MirroredTensor& out = outputs_.emplace_back(tensors, dtype, padding.padded(shape), rng);
    run(cpu_, PadTask{as_dense(in.host()), padding, as_dense(out.host())});
    tasks_.push_back({as_dense(in.device()), padding, as_dense(out.device())});
  }

  void check() {
    run(gpu, tasks_);
    for (size_t index = 0; index < tasks_.size(); ++index) {
      const PadTask& task = tasks_[index];
      ASSERT_TRUE(outputs_[index].agrees())
          << concat(task.padding.mode, " of ", task.in.dtype, " ", task.in.shape, " by ",
                    task.padding.before, " and ", task.padding.after);
    }
  }

  int64_t extent(int64_t least, int64_t most) { return random_extent(rng, least, most); }

  Rng rng{2, 0};

 private:
  CpuContext cpu_;
  std::deque<MirroredTensor> inputs_;
  std::deque<MirroredTensor> outputs_;
  std::vector<PadTask> tasks_;
};

TEST_F(GpuPad, PadsImagesInBothLayouts) {
  for (const DType dtype : kDTypesBySize) {
    for (const PadMode mode : kModes) {
      const int64_t height = extent(20, 60) / size_of(dtype);
      add(dtype, {height, extent(60, 120), 3}, {extent(0, 5), extent(0, 20), 0},
          {extent(0, 5), extent(0, 20), 0}, mode);
      add(dtype, {3, height, extent(60, 120)}, {0, extent(0, 5), extent(0, 40)},
          {0, extent(0, 5), extent(0, 40)}, mode);
      add(dtype, {extent(2000, 3000), 2}, {0, 0}, {0, 1}, mode);
    }
  }
  check();
}

TEST_F(GpuPad, RepeatsAnInputThatIsNarrowerThanItsBorder) {
  for (const PadMode mode : kModes) {
    for (const int64_t length : {1, 2, 3, 7, 64}) {
      add(DType::UInt8, {length}, {extent(100, 200)}, {extent(100, 200)}, mode);
      add(DType::UInt8, {length, 5}, {3 * length + 1, 11}, {2 * length, 12}, mode);
    }
  }
  check();
}

TEST_F(GpuPad, PadsAnyAxesOfAnyRank) {
  for (const DType dtype : kDTypesBySize) {
    for (int trial = 0; trial < 45; ++trial) {
      const int rank = trial % (kMaxRank + 1);
      Shape shape;
      Shape before;
      Shape after;
      for (int axis = 0; axis < rank; ++axis) {
        const int64_t longest = rank <= 2 ? 30 : rank <= 4 ? 4 : 2;
        const bool is_padded = extent(0, rank) < 2;
        shape.push_back(extent(1, longest));
        before.push_back(is_padded ? extent(0, longest) : 0);
        after.push_back(is_padded ? extent(0, longest) : 0);
      }
      add(dtype, shape, before, after, kModes[trial % 5]);
    }
  }
  check();
}

TEST_F(GpuPad, AcceptsEmptySamples) {
  check();
  add(DType::Int16, {0, 4}, {0, 1}, {0, 1}, PadMode::Reflect);
  add(DType::Int16, {0, 4}, {2, 1}, {9, 1}, PadMode::Constant);
  add(DType::Int16, {5, 0, 3}, {0, 0, 0}, {0, 30, 0}, PadMode::Constant);
  add(DType::UInt8, {3, 0}, {1, 0}, {1, 0}, PadMode::Constant);
  check();
}

}  // namespace
}  // namespace stoker::testing
