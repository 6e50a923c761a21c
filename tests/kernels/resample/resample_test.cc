#include <stoker/core/random.h>
#include <stoker/kernels/copy/strided_copy.h>
#include <stoker/kernels/resample/resample.h>

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <vector>

#include "cases.h"
#include "reference.h"
#include "support/errors.h"
#include "support/simd_targets.h"
#include "support/strided_tensor.h"

namespace stoker::kernels {
namespace {

using resample_cases::all_cases;
using resample_cases::between;
using resample_cases::Case;
using resample_cases::fill_randomly;
using resample_cases::image_case;
using resample_reference::reference;
using testing::for_each_simd_target;
using testing::throws;

/// A dense tensor of random bytes that touches an inaccessible page at one end.
struct FencedTensor {
  FencedTensor(DType dtype, const Shape& shape, Rng& rng)
      : memory(shape, dense_strides(shape, size_of(dtype)), size_of(dtype), rng),
        view{memory.origin(), dtype, shape} {}

  testing::StridedTensor memory;
  TensorView view;
};

void resample_box(const Case& c, const StridedView& in, const Box& box, const TensorView& out) {
  static CpuContext cpu;  // Shared, so that each call finds stale temporaries.
  const Resampling resampling = c.resampling();
  run(cpu, ResampleTask{&resampling, box, in.crop(resampling.input_box(box)), out});
  EXPECT_EQ(cpu.scratchpad().used(), 0);
}

bool same_bytes(const TensorView& a, const TensorView& b) {
  return std::memcmp(a.data, b.data, a.size_bytes()) == 0;
}

TEST(Resample, EveryTargetGivesTheSameBitsCloseToTheReference) {
  Rng rng(2, 0);
  for (const Case& c : all_cases()) {
    const Box whole = Box::whole(c.resampling().output_shape());
    SCOPED_TRACE(concat(c.in, c.in_shape, " to ", c.out, whole.shape, " ", c.axes[0].filter));
    const FencedTensor in(c.in, c.in_shape, rng);
    const FencedTensor out(c.out, whole.shape, rng);
    fill_randomly(in.view, rng);
    resample_box(c, in.view, whole, out.view);

    // Positions are floats, whose error grows with the extent.
    const double slack = c.in == DType::UInt8 ? 0.02 : 3.0;
    const double tolerance = c.out == DType::UInt8     ? 0.75
                             : c.out == DType::Float32 ? slack
                                                       : slack + 0.5;
    const double low = c.out == DType::Float32 ? -1e9 : c.out == DType::Int16 ? INT16_MIN : 0;
    const double high = c.out == DType::Float32 ? 1e9 : low + (1 << (8 * size_of(c.out))) - 1;
    const std::vector<double> expected = reference(in.view, c.first_axis, c.axes);
    for (int64_t i = 0; i < std::ssize(expected); ++i) {
      ASSERT_NEAR(out.view.get<double>(i), std::clamp(expected[i], low, high), tolerance) << i;
    }

    for_each_simd_target([&] {
      const FencedTensor again(c.out, whole.shape, rng);
      resample_box(c, in.view, whole, again.view);
      EXPECT_TRUE(same_bytes(again.view, out.view));
    });
  }
}

TEST(Resample, ABoxEqualsThatPartOfTheWholeAndReadsOnlyItsInput) {
  Rng rng(3, 0);
  for (const Case& c : all_cases()) {
    const Resampling resampling = c.resampling();
    const Shape& shape = resampling.output_shape();
    const FencedTensor in(c.in, c.in_shape, rng);
    const FencedTensor whole(c.out, shape, rng);
    fill_randomly(in.view, rng);
    resample_box(c, in.view, Box::whole(shape), whole.view);

    for_each_simd_target([&] {
      Box box = Box::whole(shape);
      for (int axis = 0; axis < shape.rank(); ++axis) {
        box.shape[axis] = between(rng, 1, shape[axis]);
        box.start[axis] = between(rng, 0, shape[axis] - box.shape[axis]);
      }
      SCOPED_TRACE(concat(c.in, c.in_shape, " to ", c.out, shape, box));
      const FencedTensor expected(c.out, box.shape, rng);
      copy(StridedView(whole.view).crop(box), expected.view);

      const FencedTensor from_view(c.out, box.shape, rng);
      resample_box(c, in.view, box, from_view.view);
      EXPECT_TRUE(same_bytes(from_view.view, expected.view));

      const Box needed = resampling.input_box(box);
      const FencedTensor part(c.in, needed.shape, rng);
      const FencedTensor from_copy(c.out, box.shape, rng);
      copy(StridedView(in.view).crop(needed), part.view);
      CpuContext cpu;
      run(cpu, ResampleTask{&resampling, box, part.view, from_copy.view});
      EXPECT_TRUE(same_bytes(from_copy.view, expected.view));
    });
  }
}

TEST(Resample, ReadsBackwardStrides) {
  const Case c = image_case(20, 30, 3, 13, 41);
  Rng rng(4, 0);
  const FencedTensor in(c.in, c.in_shape, rng);
  fill_randomly(in.view, rng);
  for (int axis = 0; axis < 3; ++axis) {
    const StridedView flipped = StridedView(in.view).flip(axis);
    const FencedTensor dense(c.in, c.in_shape, rng);
    const FencedTensor expected(c.out, {13, 41, 3}, rng);
    const FencedTensor out(c.out, {13, 41, 3}, rng);
    copy(flipped, dense.view);
    resample_box(c, dense.view, Box::whole(out.view.shape), expected.view);
    resample_box(c, flipped, Box::whole(out.view.shape), out.view);
    EXPECT_TRUE(same_bytes(out.view, expected.view));
  }
}

TEST(Resample, FlatImagesStayFlatAtEveryLevel) {
  Rng rng(5, 0);
  for (const Interp filter : {Interp::Linear, Interp::Cubic, Interp::Lanczos3, Interp::Gaussian}) {
    for (const int64_t size : {2, 4, 7, 45}) {
      const Case c = image_case(32, 32, 256, size, size, filter);
      const FencedTensor in(c.in, c.in_shape, rng);
      const FencedTensor out(c.out, {size, size, 256}, rng);
      for (size_t i = 0; std::byte& value : in.view.bytes()) {
        value = static_cast<std::byte>(i++);
      }
      resample_box(c, in.view, Box::whole(out.view.shape), out.view);
      for (size_t i = 0; const std::byte value : out.view.bytes()) {
        ASSERT_EQ(value, static_cast<std::byte>(i++));
      }
    }
  }
}

TEST(Resampling, ABoxNeedsOnlyThePixelsUnderItsFilters) {
  // Output pixel i is centred on 2i + 1, and its triangle reaches two pixels either way.
  const Resampling halving = image_case(100, 200, 3, 50, 100).resampling();
  EXPECT_EQ(halving.input_box({{10, 0, 1}, {5, 100, 2}}), (Box{{19, 0, 1}, {12, 200, 2}}));
  EXPECT_EQ(halving.input_box({{10, 0, 0}, {0, 100, 3}}).shape.volume(), 0);
}

TEST(Resampling, RefusesWhatItCannotCompute) {
  Case c = image_case(4, 4, 1, 2, 2);
  EXPECT_THAT([&] { c.resampling().input_box(Box::whole({3, 2, 1})); },
              throws<ArgumentError>("outside"));
  c.axes[0].end = NAN;
  EXPECT_THAT([&] { c.resampling(); }, throws<ArgumentError>("nan"));
  EXPECT_THAT([] { image_case(0, 4, 1, 2, 2).resampling(); }, throws<ArgumentError>("empty"));
  EXPECT_THAT([] { check_resample_dtypes(DType::Int32, DType::Int32); },
              throws<ArgumentError>("int32"));
}

}  // namespace
}  // namespace stoker::kernels
