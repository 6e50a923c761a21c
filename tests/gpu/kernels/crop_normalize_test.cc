#include <stoker/kernels/crop_normalize/crop_normalize.h>

#include "gpu/support/gpu_test.h"
#include "support/strided_tensor.h"

namespace stoker::kernels {
namespace {

class GpuCropNormalize : public testing::GpuTest {
 protected:
  int64_t below(int64_t count) { return static_cast<int64_t>(rng.below(count)); }

  /// Adds a task whose input fills `kept` of the output, and is allocated with nothing around it.
  void add(DType in_dtype, const Strides& strides, const Box& kept, DType out_dtype,
           const Shape& out_shape, int channel_axis) {
    const int64_t size = size_of(in_dtype);
    const testing::StridedTensor in(kept.shape, strides, size, rng);
    const TensorView memory{in.bytes().data(), in_dtype, {std::ssize(in.bytes()) / size}};
    for (int64_t i = 0; size > 1 && i < memory.shape[0]; ++i) {
      memory.set(i, rng.uniform(-100, 300));
    }
    const auto channels = host_.allocate<ChannelNormalization>(out_shape[channel_axis]);
    const auto draw = [&](double limit) { return static_cast<float>(rng.uniform(-limit, limit)); };
    for (ChannelNormalization& channel : channels) {
      channel = {draw(100), draw(2), below(2) == 0 ? draw(10) : -0.0F, draw(100)};
    }

    expected_.push_back(host_.tensor(out_dtype, out_shape));
    CropNormalizeTask task{in.view(in_dtype), expected_.back(), kept.start, channel_axis, channels};
    run(cpu_, task);
    task.in.data = tensors.upload(memory, below(16)).data + (in.origin() - memory.data);
    task.out = tensors.allocate(out_dtype, out_shape, below(8));
    tasks_.push_back(task);
  }

  /// Adds a window of `frames` images, which are left out of the shape if there are none. The
  /// channels go to `channel_axis`, counted as if there were frames.
  void add_images(DType in, DType out, int64_t frames, int64_t height, int64_t width,
                  int channel_axis) {
    const int64_t channels = below(2) == 0 ? 3 : 1 + below(4);
    const int64_t gap = below(2) * below(20);
    Strides strides = dense_strides({frames, height + 1, width + gap}, channels * size_of(in));
    strides[2] *= below(2) == 0 ? 1 : -1;
    Box kept = Box::whole({frames, height, width});
    Shape shape = kept.shape;
    for (int axis = 1, has_margins = below(4) == 0 ? 1 : 0; axis < 3; ++axis) {
      kept.start[axis] = has_margins * below(4);
      shape[axis] += kept.start[axis] + has_margins * below(4);
    }
    strides.insert(channel_axis, size_of(in));
    kept.start.insert(channel_axis, 0);
    kept.shape.insert(channel_axis, channels);
    shape.insert(channel_axis, below(3) == 0 ? 4 : channels);
    if (frames == 0) {
      for (Shape* entries : {&strides, &kept.start, &kept.shape, &shape}) {
        entries->erase(channel_axis == 0 ? 1 : 0);
      }
      channel_axis = std::max(channel_axis - 1, 0);
    }
    add(in, strides, kept, out, shape, channel_axis);
  }

  /// Runs the batch, and starts another.
  void check() {
    run(gpu, std::span<const CropNormalizeTask>(tasks_));
    for (size_t sample = 0; sample < tasks_.size(); ++sample) {
      const CropNormalizeTask& task = tasks_[sample];
      EXPECT_TRUE(std::ranges::equal(tensors.download(task.out).bytes(), expected_[sample].bytes()))
          << concat(task.in.dtype, task.in.shape, " with strides ", task.in.strides, " to ",
                    task.start, " of ", task.out.dtype, task.out.shape, ", channel axis ",
                    task.channel_axis);
    }
    tasks_.clear();
    expected_.clear();
  }

  Rng rng{1, 0};

 private:
  CpuContext cpu_;
  Scratchpad host_;
  std::vector<CropNormalizeTask> tasks_;
  std::vector<TensorView> expected_;
};

TEST_F(GpuCropNormalize, GivesTheCpusBitsForAnyStridesAndDTypes) {
  const auto dtypes = enum_names(DType{});
  const auto any_dtype = [&] { return static_cast<DType>(dtypes[rng.below(dtypes.size())].value); };
  for (int trial = 0; trial < 300; ++trial) {
    Box kept;
    Shape shape;
    for (int64_t rank = 1 + below(trial % 8 == 0 ? kMaxRank : 4); rank > 0; --rank) {
      const bool is_long = shape.volume() < 8 && rank < 3 && below(2) == 0;
      const int64_t margin = trial % 2 == 0 && rank < 4 ? 2 : 1;
      kept.start.push_back(below(margin));
      kept.shape.push_back(is_long ? below(100) : 1 + below(3));
      shape.push_back(kept.end(shape.rank()) + below(margin));
    }
    const DType in = any_dtype();
    const Strides strides = testing::random_strides(kept.shape, size_of(in), rng);
    add(in, strides, kept, any_dtype(), shape, static_cast<int>(below(shape.rank())));
  }
  check();
}

TEST_F(GpuCropNormalize, GivesTheCpusBitsForImagesAndFrames) {
  for (const DType in : {DType::UInt8, DType::Float32}) {
    for (const DType out : {DType::Float32, DType::Float16, DType::BFloat16}) {
      for (const bool is_planar : {true, false}) {
        const auto channel_axis = [&] { return is_planar ? static_cast<int>(below(2)) : 3; };
        for (int trial = 0; trial < 16; ++trial) {
          add_images(in, out, below(3), below(12), below(40), channel_axis());
        }
        add_images(in, out, 2 * below(2), 60 + below(20), 70 + below(20), channel_axis());
        add_images(in, out, 0, 2, 5200 + below(100), channel_axis());
        check();
      }
    }
  }
}

TEST_F(GpuCropNormalize, FillsTilesThatHaveLittleOrNoInput) {
  for (const int64_t step : {3, -3}) {
    add(DType::UInt8, {1, 50, step}, {{0, 70, 40}, {3, 5, 1}}, DType::Float16, {3, 150, 90}, 0);
    add(DType::UInt8, {1, 50, step}, {{0, 1, 2999}, {3, 2, 4}}, DType::Float16, {3, 3, 6000}, 0);
  }
  check();
}

TEST_F(GpuCropNormalize, TakesEmptyAndMixedBatches) {
  check();
  add(DType::UInt8, {30, 3, 1}, Box::whole({0, 10, 3}), DType::Float32, {0, 10, 3}, 2);
  check();
  add_images(DType::UInt8, DType::Float32, 0, 9, 20, 1);
  add_images(DType::Float32, DType::Float16, 0, 9, 20, 3);
  check();
}

}  // namespace
}  // namespace stoker::kernels
