#include <stoker/core/random.h>
#include <stoker/kernels/copy/strided_copy.h>
#include <stoker/kernels/resample/resample.h>

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <vector>

#include "reference.h"
#include "support/errors.h"
#include "support/simd_targets.h"
#include "support/strided_tensor.h"

namespace stoker::kernels {
namespace {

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

struct Case {
  Shape in_shape;
  int first_axis = 0;
  std::vector<ResampleAxis> axes;
  DType in = DType::UInt8;
  DType out = DType::UInt8;

  Resampling resampling() const { return {in_shape, first_axis, axes}; }
};

int64_t between(Rng& rng, int64_t low, int64_t high) {
  return low + static_cast<int64_t>(rng.below(high - low + 1));
}

/// Fractional regions keep positions off the ties that only rounding decides.
Case random_case(Rng& rng) {
  constexpr DType kDtypes[] = {DType::UInt8, DType::UInt8,  DType::UInt8,
                               DType::Int16, DType::UInt16, DType::Float32};
  Case c;
  c.in = kDtypes[rng.below(std::size(kDtypes))];
  c.out = rng.below(4) == 0 ? DType::Float32 : c.in;
  c.first_axis = rng.below(3) == 0 ? static_cast<int>(between(rng, 1, 2)) : 0;
  c.in_shape = Shape::filled(c.first_axis, 2);
  const int count = rng.below(4) == 0 ? 3 : 2;
  const auto filter = static_cast<Interp>(rng.below(6));
  for (int i = 0; i < count; ++i) {
    const auto extent = [&] {
      return between(rng, 1, rng.below(4) == 0 ? 4 : count == 3 ? 12 : 60);
    };
    const int64_t in_extent = extent();
    const auto position = [&] { return static_cast<float>(rng.uniform(-2, in_extent + 2)); };
    c.axes.push_back({in_extent, extent(), position(), position(),
                      rng.below(8) == 0 ? Interp::Nearest : filter, rng.below(4) != 0});
    c.in_shape.push_back(in_extent);
  }
  if (rng.below(4) != 0) {
    c.in_shape.push_back(between(rng, 1, 7));
  }
  return c;
}

Case image_case(int64_t height, int64_t width, int64_t channels, int64_t out_height,
                int64_t out_width, Interp filter = Interp::Linear) {
  return {{height, width, channels},
          0,
          {{height, out_height, 0, static_cast<float>(height), filter},
           {width, out_width, 0, static_cast<float>(width), filter}}};
}

std::vector<Case> all_cases() {
  std::vector<Case> cases = {
      image_case(37, 1500, 3, 22, 600),              // Several tiles.
      image_case(9, 90, 3, 20, 900, Interp::Cubic),  // The same, growing.
      image_case(20, 2400, 1, 18, 1200, Interp::Lanczos3),
      image_case(80, 80, 3, 5, 5),                      // The most taps in fixed point.
      image_case(130, 700, 3, 3, 9),                    // Too many for it.
      image_case(3, 300, 2, 100, 4),                    // Width first.
      image_case(3, 7, 2100, 2, 9),                     // A pixel wider than a tile.
      image_case(2, 9001, 1, 3, 31),                    // Positions in double.
      image_case(19, 23, 3, 19, 23, Interp::Lanczos3),  // A copy.
  };
  Rng rng(1, 0);
  while (cases.size() < 200) {
    cases.push_back(random_case(rng));
  }
  return cases;
}

/// The extremes come often, so that overshoot saturates.
void fill_randomly(const TensorView& tensor, Rng& rng) {
  const double high = tensor.dtype == DType::UInt8 ? 255 : 65535;
  const double low = is_unsigned_integer(tensor.dtype) ? 0 : -high;
  for (int64_t i = 0, size = tensor.size(); i < size; ++i) {
    tensor.set(i, std::clamp(rng.uniform(low - high / 2, 1.5 * high), low, high));
  }
}

void resample_box(const Case& c, const StridedView& in, const Box& box, const TensorView& out) {
  static CpuContext cpu;  // Shared, so that each call finds stale temporaries.
  const Resampling resampling = c.resampling();
  resample(cpu, resampling, box, in.crop(resampling.input_box(box)), out);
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
      resample(cpu, resampling, box, part.view, from_copy.view);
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
