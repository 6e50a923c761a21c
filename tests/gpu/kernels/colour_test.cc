#include <stoker/kernels/colour/colour_matrix.h>
#include <stoker/kernels/colour/equalize.h>
#include <stoker/kernels/jpeg_distortion/distortion.h>
#include <stoker/kernels/noise/noise.h>

#include <deque>

#include "gpu/support/gpu_test.h"
#include "gpu/support/mirrored_tensor.h"

namespace stoker::testing {
namespace {

class GpuColour : public GpuTest {
 protected:
  struct Format {
    DType dtype;
    int64_t channels;
  };

  /// Runs the task `make(in, out)` on both devices, over a batch of random bits that have these
  /// shapes before their channels, and expects the same bits.
  template <class Make>
  void compare(const std::vector<Shape>& shapes, Format from, Format to, const Make& make) {
    std::deque<MirroredTensor> inputs;
    std::deque<MirroredTensor> outputs;
    std::vector<decltype(make(TensorView(), TensorView()))> tasks;
    const auto add = [&](std::deque<MirroredTensor>& batch, Shape shape, Format format) {
      shape.push_back(format.channels);
      return &batch.emplace_back(tensors, format.dtype, shape, rng);
    };
    for (const Shape& shape : shapes) {
      const MirroredTensor* in = add(inputs, shape, from);
      const MirroredTensor* out = add(outputs, shape, to);
      run(cpu, make(as_dense(in->host()), as_dense(out->host())));
      tasks.push_back(make(as_dense(in->device()), as_dense(out->device())));
    }
    run(gpu, tasks);
    for (const MirroredTensor& out : outputs) {
      EXPECT_TRUE(out.agrees(to.dtype)) << to_string(out.host().shape);
    }
  }

  static uint8_t* bytes_of(const TensorView& view) { return view.values<uint8_t>().data(); }

  CpuContext cpu;
  Rng rng{1, 0};
};

TEST_F(GpuColour, MatrixGivesTheCpusBits) {
  const kernels::ColourMatrix matrix{{{{0.5, 0.7, -0.3}, {-1, 2, 0.1}, {0.2, 0, 1}}}, {3, -9, 0.5}};
  const std::array dtypes = {DType::UInt8,  DType::Float32, DType::Int16,  DType::Float16,
                             DType::UInt32, DType::Int8,    DType::UInt16, DType::BFloat16,
                             DType::Int32,  DType::UInt8,   DType::UInt8};
  for (size_t i = 0; i + 1 < dtypes.size(); ++i) {
    for (const int64_t pair : {11, 13, 31, 33}) {
      SCOPED_TRACE(concat(dtypes[i], " to ", dtypes[i + 1], ", channels ", pair));
      compare({{1}, {0}, {pair == 33 ? 4500 : 300}}, {dtypes[i], pair / 10},
              {dtypes[i + 1], pair % 10}, [&](const TensorView& in, const TensorView& out) {
                return kernels::ColourMatrixTask{in, out, matrix};
              });
    }
  }
}

TEST_F(GpuColour, EqualizesAsTheCpuDoes) {
  for (const int64_t channels : {1, 3, 4, 5}) {
    const Format format{DType::UInt8, channels};
    compare({{1}, {0}, {26000 / channels}, {37}}, format, format,
            [&](const TensorView& in, const TensorView& out) {
              return kernels::EqualizeTask{bytes_of(in), bytes_of(out), in.shape[0], channels};
            });
  }
}

TEST_F(GpuColour, NoiseHasTheCpusBits) {
  for (const DType dtype : {DType::UInt8, DType::Float16, DType::Float32, DType::Int64}) {
    SCOPED_TRACE(concat(dtype));
    const Format format{dtype, 3};
    const std::vector<Shape> shapes = {{1, 1}, {0, 2}, {dtype == DType::UInt8 ? 1500 : 70, 3}};
    constexpr uint64_t kKey = 0xFEDCBA9876543210;
    compare(shapes, format, format, [](const TensorView& in, const TensorView& out) {
      return kernels::GaussianNoiseTask{in, out, kKey, 2, 30};
    });
    compare(shapes, format, format, [](const TensorView& in, const TensorView& out) {
      return kernels::ShotNoiseTask{in, out, kKey, 7};
    });
    compare(shapes, format, format, [](const TensorView& /*in*/, const TensorView& out) {
      return kernels::SaltAndPepperTask{out, kKey, 1U << 28, 1U << 30, 0x0102030405060708, 9};
    });
  }
}

TEST_F(GpuColour, JpegDistortionGivesTheCpusPixels) {
  const Format rgb{DType::UInt8, 3};
  compare({{1, 1}, {0, 5}, {35, 4}, {18, 5}, {16, 32}, {90, 101}}, rgb, rgb,
          [](const TensorView& in, const TensorView& out) {
            const auto width = static_cast<int>(in.shape[1]);
            return kernels::JpegDistortionTask{bytes_of(in), bytes_of(out),
                                               static_cast<int>(in.shape[0]), width,
                                               std::min(3 * width, 100)};
          });
}

}  // namespace
}  // namespace stoker::testing
