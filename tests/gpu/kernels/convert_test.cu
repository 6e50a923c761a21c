#include <stoker/kernels/copy/copy_task.h>

#include <stoker/kernels/gpu/elements.cuh>
#include <stoker/kernels/gpu/launch.cuh>

#include "gpu/support/gpu_test.h"
#include "gpu/support/mirrored_tensor.h"

namespace stoker::testing {
namespace {

__global__ void convert_directly(const std::byte* in, DType from, std::byte* out, DType to,
                                 int64_t count) {
  for (int64_t index = threadIdx.x; index < count; index += blockDim.x) {
    kernels::switch_dtype(from, [&]<class In>() {
      kernels::switch_dtype(to, [&]<class Out>() {
        reinterpret_cast<Out*>(out)[index] =
            kernels::convert_element<Out>(reinterpret_cast<const In*>(in)[index]);
      });
    });
  }
}

/// Ties, the limits of each dtype, and the numbers next to them.
std::vector<double> edge_reals() {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  std::vector<double> reals = {std::nan(""), kInfinity, -kInfinity, 0.0, -0.0};
  for (const double edge :
       {0.5,          1.5,          2.5,       127.5,      128.5,          254.5,    255.5,
        257.0,        259.0,        2049.0,    2051.0,     32767.5,        32768.5,  65504.0,
        65520.0,      65535.5,      0x1p-14,   0x1p-24,    0x1p-25,        0x1p-126, 0x1p-134,
        0x1p-149,     0x1p-150,     8388607.5, 16777217.0, 0x1p31,         0x1p32,   0x1p63,
        2147483647.5, 4294967295.5, 0x1p64,    0x1.ffp127, 0x1.ffffffp127, 1e300}) {
    const auto narrow = static_cast<float>(std::min(edge, 3e38));
    for (const double real :
         {edge, std::nextafter(edge, 0.0), std::nextafter(edge, kInfinity),
          double{std::nextafter(narrow, 0.0F)}, double{std::nextafter(narrow, 2 * narrow)}}) {
      reals.insert(reals.end(), {real, -real});
    }
  }
  return reals;
}

/// Around the limits of each dtype, and ties that a detour through a floating type would misround.
std::vector<uint64_t> edge_integers() {
  std::vector<uint64_t> integers;
  for (const int power : {7, 8, 15, 16, 25, 31, 32, 54, 62, 63}) {
    const uint64_t base = uint64_t{1} << power;
    for (const uint64_t edge : {base, base + (base >> 8), base + (base >> 24)}) {
      integers.insert(integers.end(), {edge - 1, edge, edge + 1, ~edge, -edge});
    }
  }
  return integers;
}

TensorView edge_values(Scratchpad& memory, DType dtype) {
  const std::vector<double> reals = edge_reals();
  const std::vector<uint64_t> integers = edge_integers();
  const TensorView values = memory.tensor(dtype, {std::ssize(reals) + std::ssize(integers)});
  int64_t next = 0;
  for (const double real : reals) {
    values.set(next++, real);
  }
  for (const uint64_t integer : integers) {
    if (is_unsigned_integer(dtype)) {
      values.set(next++, integer);
    } else {
      values.set(next++, static_cast<int64_t>(integer));
    }
  }
  return values;
}

TensorView convert_on_host(Scratchpad& memory, const TensorView& in, DType dtype) {
  const TensorView out = memory.tensor(dtype, in.shape);
  visit_dtype(dtype, [&]<class Out>() {
    const std::span<Out> values = out.values<Out>();
    for (size_t index = 0; index < values.size(); ++index) {
      values[index] = in.get<Out>(static_cast<int64_t>(index));
    }
  });
  return out;
}

using GpuConvert = GpuTest;

TEST_F(GpuConvert, RoundsAndSaturatesAsTheHostDoes) {
  Scratchpad memory;
  for (const EnumName& from : enum_names(DType{})) {
    const TensorView values = edge_values(memory, static_cast<DType>(from.value));
    const TensorView in = tensors.upload(values);
    for (const EnumName& to : enum_names(DType{})) {
      const TensorView expected = convert_on_host(memory, values, static_cast<DType>(to.value));
      const TensorView direct = tensors.allocate(expected.dtype, in.shape);
      kernels::launch(gpu, convert_directly, {1, 128}, in.data, in.dtype, direct.data, direct.dtype,
                      in.size());
      const kernels::CopyTask cast{in, tensors.allocate(expected.dtype, in.shape)};
      run(gpu, std::span(&cast, 1));

      SCOPED_TRACE(concat(in.dtype, " to ", expected.dtype));
      EXPECT_TRUE(same_elements(tensors.download(direct), expected));
      EXPECT_TRUE(same_elements(tensors.download(as_dense(cast.out)), expected));
    }
  }
}

}  // namespace
}  // namespace stoker::testing
