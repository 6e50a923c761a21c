#include <stoker/kernels/copy/copy_task.h>
#include <stoker/kernels/copy/fill.h>
#include <stoker/kernels/copy/gpu/planned_copy.h>
#include <stoker/kernels/copy/join.h>

#include <deque>

#include "gpu/support/gpu_test.h"
#include "gpu/support/mirrored_tensor.h"

namespace stoker::testing {
namespace {

using kernels::CopyTask;

/// Runs each task on the CPU as it is added, and all of them as one batch on the GPU.
class GpuCopy : public GpuTest {
 protected:
  void add(DType from, DType to, const Shape& shape, const Strides& in_strides,
           const Strides& out_strides, int64_t alignment = 0) {
    const MirroredTensor& in =
        inputs.emplace_back(tensors, from, shape, in_strides, rng, alignment);
    const MirroredTensor& out =
        outputs.emplace_back(tensors, to, shape, out_strides, rng, alignment);
    run(cpu, CopyTask{in.host(), out.host()});
    copies.push_back({in.device(), out.device()});
  }

  /// Into a dense output. `steps` are the input's strides in elements.
  void add_gather(DType from, DType to, const Shape& shape, Strides steps) {
    for (int64_t& step : steps) {
      step *= size_of(from);
    }
    add(from, to, shape, steps, dense_strides(shape, size_of(to)));
  }

  void check_copies() {
    run(gpu, copies);
    for (size_t index = 0; index < copies.size(); ++index) {
      const auto& [in, out] = copies[index];
      ASSERT_TRUE(outputs[index].agrees(in.dtype == out.dtype ? DType::UInt8 : out.dtype))
          << concat(in.dtype, " ", in.strides, " to ", out.dtype, " ", out.strides, " of shape ",
                    in.shape);
    }
  }

  int64_t extent(int64_t least, int64_t most) { return random_extent(rng, least, most); }

  Shape random_shape(int64_t most_elements) {
    Shape shape;
    for (int64_t rank = extent(0, kMaxRank); rank > 0; --rank) {
      const int64_t longest = std::min<int64_t>(most_elements, rng.below(2) == 0 ? 4 : 200);
      shape.insert(static_cast<int>(extent(0, shape.rank())), extent(1, longest));
      most_elements = std::max<int64_t>(most_elements / std::ranges::max(shape), 1);
    }
    return shape;
  }

  Rng rng{1, 0};
  CpuContext cpu;
  std::deque<MirroredTensor> inputs;
  std::deque<MirroredTensor> outputs;
  std::vector<CopyTask> copies;
};

TEST_F(GpuCopy, MovesDenseBytesAtAnyAlignment) {
  for (int64_t size = 0; size < 300; ++size) {
    add_gather(DType::Bool, DType::Bool, {size % 100}, {1});
  }
  for (int trial = 0; trial < 30; ++trial) {
    add_gather(DType::UInt8, DType::UInt8, {16384 * extent(1, 2) + extent(-40, 40)}, {1});
  }
  check_copies();
}

TEST_F(GpuCopy, AcceptsABatchWithNoElements) {
  check_copies();
  add_gather(DType::UInt8, DType::Float32, {3, 0}, {0, 1});
  check_copies();
}

TEST_F(GpuCopy, CropsAndFlips) {
  for (const DType dtype : kDTypesBySize) {
    for (int64_t channels = 1; channels <= 5; ++channels) {
      const Shape shape{extent(2, 50), extent(20, 130), channels};
      const int64_t row = (shape[1] + extent(0, 9)) * channels;
      add_gather(dtype, dtype, shape, {row, channels, 1});
      add_gather(dtype, dtype, shape, {-row, -channels, 1});
      add_gather(dtype, dtype, shape, {row, channels, -1});
    }
  }
  check_copies();
}

TEST_F(GpuCopy, Transposes) {
  for (const DType dtype : kDTypesBySize) {
    for (const auto& [rows, columns] :
         {std::pair{3, 3001}, {3001, 3}, {2, 16}, {300, 17}, {70, 141}, {128, 128}}) {
      add_gather(dtype, dtype, {rows, columns}, {1, rows});
    }
    add_gather(dtype, dtype, {2, 31, 70, 3}, {31 * 70 * 3, -3, 31 * 3, 1});
    add_gather(dtype, dtype, {3, 21, 40}, {1, 3, 63});
  }
  check_copies();
}

TEST_F(GpuCopy, Broadcasts) {
  for (const DType dtype : kDTypesBySize) {
    add_gather(dtype, dtype, {extent(17000, 18000)}, {0});
    add_gather(dtype, dtype, {5, extent(128, 300)}, {1, 0});
    add_gather(dtype, dtype, {5, extent(128, 300)}, {0, 1});
    add_gather(dtype, dtype, {extent(2000, 3000), 3}, {0, 1});
  }
  check_copies();
}

TEST_F(GpuCopy, FollowsAnyStrides) {
  for (int trial = 0; trial < 300; ++trial) {
    const DType dtype = kDTypesBySize[trial % 4];
    const Shape shape = random_shape(3000);
    const int64_t size = size_of(dtype);
    Strides in_strides = random_strides(shape, size, rng);
    for (int64_t& stride : in_strides) {
      stride = rng.below(8) == 0 ? 0 : stride;
    }
    add(dtype, dtype, shape, in_strides,
        rng.below(2) == 0 ? dense_strides(shape, size) : random_strides(shape, size, rng),
        rng.below(4) == 0 ? 1 : size);
  }
  check_copies();
}

TEST_F(GpuCopy, ConvertsBetweenAllDTypes) {
  for (const EnumName& from_name : enum_names(DType{})) {
    for (const EnumName& to_name : enum_names(DType{})) {
      const auto from = static_cast<DType>(from_name.value);
      const auto to = static_cast<DType>(to_name.value);
      const Shape strided = random_shape(300);
      add(from, to, strided, random_strides(strided, size_of(from), rng),
          random_strides(strided, size_of(to), rng));
      add_gather(from, to, {extent(1, 40)}, {1});
      add_gather(from, to, {3, extent(128, 140)}, {extent(140, 150), 1});
    }
  }
  add_gather(DType::UInt8, DType::Float32, {20000}, {1});
  add_gather(DType::Float32, DType::UInt8, {70, 135}, {139, 1});
  add_gather(DType::Int32, DType::Float64, {5000}, {1});
  check_copies();
}

TEST_F(GpuCopy, FillsOutsideABox) {
  std::vector<kernels::FillTask> fills;
  for (int trial = 0; trial < 80; ++trial) {
    const DType dtype = kDTypesBySize[rng.below(4)];
    Shape shape;
    Box kept;
    for (const int64_t longest : {6, 90, 4}) {
      shape.push_back(extent(1, longest));
      const int axis = shape.rank() - 1;
      kept.start.push_back(rng.below(2) == 0 ? 0 : extent(0, shape[axis]));
      const int64_t room = shape[axis] - kept.start[axis];
      kept.shape.push_back(rng.below(2) == 0 ? room : extent(0, room));
    }
    const int axis = trial % 3;
    const MirroredTensor& values =
        inputs.emplace_back(tensors, dtype, Shape{trial % 2 == 0 ? 1 : shape[axis]}, rng);
    const MirroredTensor& out = outputs.emplace_back(tensors, dtype, shape, rng);
    run(cpu, kernels::FillTask{out.host(), kept, as_dense(values.host()), axis});
    fills.push_back({out.device(), kept, as_dense(values.device()), axis});
  }
  run(gpu, fills);
  for (size_t index = 0; index < fills.size(); ++index) {
    ASSERT_TRUE(outputs[index].agrees())
        << concat(fills[index].kept, " of ", fills[index].out.shape);
  }
}

TEST_F(GpuCopy, JoinsRowsOfAnyWidth) {
  for (const DType dtype : kDTypesBySize) {
    outputs.clear();
    std::deque<std::vector<kernels::JoinInput>> device_parts;
    std::vector<kernels::JoinTask> joins;
    for (int trial = 0; trial < 20; ++trial) {
      const int64_t widest = std::array{1, 3, 30, 400}[trial % 4];
      const int64_t rows = trial % 5 == 0 ? extent(0, 2) : extent(2, 6000 / widest);
      std::vector<kernels::JoinInput> host_parts;
      device_parts.emplace_back();
      int64_t total = 0;
      for (int64_t count = extent(1, 6); count > 0; --count) {
        const int64_t width = extent(0, widest);
        const MirroredTensor& in = inputs.emplace_back(tensors, dtype, Shape{rows, width}, rng);
        host_parts.push_back({in.host().data, width * size_of(dtype)});
        device_parts.back().push_back({in.device().data, width * size_of(dtype)});
        total += width;
      }
      const MirroredTensor& out = outputs.emplace_back(tensors, dtype, Shape{rows, total}, rng);
      run(cpu, kernels::JoinTask{host_parts, rows, out.host().data});
      joins.push_back({device_parts.back(), rows, out.device().data});
    }
    run(gpu, joins);
    for (const MirroredTensor& out : outputs) {
      ASSERT_TRUE(out.agrees()) << concat(dtype, " of shape ", out.host().shape);
    }
  }
}

TEST(PlannedCopy, KeepsInputsOfMoreThanTwoGibibytesFrom32BitOffsets) {
  const auto route = [](const Shape& shape, int64_t stride) {
    const StridedView in{nullptr, DType::UInt8, shape, {1, stride}};
    return kernels::PlannedCopy({in, TensorView{nullptr, DType::UInt8, shape}}).route.launch;
  };
  EXPECT_EQ(route({100, 65}, 1 << 24), kernels::copy_transposed);
  EXPECT_EQ(route({100, 65}, 1 << 25), kernels::copy_elements);
  EXPECT_EQ(route({100, 3}, 1 << 29), kernels::copy_pixels);
  EXPECT_EQ(route({100, 3}, 1 << 30), kernels::copy_elements);
}

TEST_F(GpuCopy, RefusesMorePositionsThanItCanIndex) {
  const Shape shape{1 << 16, 1 << 15};
  std::byte* data = tensors.allocate(DType::UInt8, {1}).data;
  copies.push_back({{data, DType::UInt8, shape, {0, 0}}, TensorView{data, DType::Int16, shape}});
  EXPECT_THROW(run(gpu, copies), ArgumentError);
}

}  // namespace
}  // namespace stoker::testing
