// Any copy or conversion, an element at a time. Values pass through one of four types that hold
// them exactly, so there are four kernels rather than one for each pair of dtypes.

#include <stoker/kernels/copy/gpu/walks.cuh>
#include <stoker/kernels/gpu/elements.cuh>

namespace stoker::kernels {
namespace {

constexpr int kUnroll = 8;
constexpr uint32_t kTileElements = kUnroll * kCopyThreads;

struct Elements {
  const std::byte* in;
  std::byte* out;
  uint32_t count;
};

template <class T>
using WideInteger = std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>;

template <class T>
using CarrierOf = std::conditional_t<sizeof(T) <= 2, float,
                                     std::conditional_t<std::floating_point<T>, T, WideInteger<T>>>;

template <class Carrier>
__global__ void __launch_bounds__(kCopyThreads)
    move_elements(Walks<Elements> walks, DType in_dtype, DType out_dtype) {
  const Tile tile = find_tile(walks.map);
  const Elements elements = walks.headers[tile.task];
  const uint32_t first = tile.index * kTileElements + threadIdx.x;
  if (first >= elements.count) {
    return;
  }
  uint32_t indices[kUnroll];
#pragma unroll
  for (int step = 0; step < kUnroll; ++step) {
    // Past the end a thread moves its first element again, which is cheaper than a branch.
    const uint32_t index = first + step * kCopyThreads;
    indices[step] = index < elements.count ? index : first;
  }
  WalkOffsets offsets[kUnroll];
  walks.locate(tile.task, indices, offsets);

  Carrier values[kUnroll] = {};
  switch_dtype(in_dtype, [&]<class In>() {
    if constexpr (std::same_as<CarrierOf<In>, Carrier>) {
#pragma unroll
      for (int step = 0; step < kUnroll; ++step) {
        values[step] = load_element<Carrier>(elements.in + offsets[step].in, dtype_of<In>);
      }
    }
  });
  switch_dtype(out_dtype, [&]<class Out>() {
#pragma unroll
    for (int step = 0; step < kUnroll; ++step) {
      *reinterpret_cast<Out*>(elements.out + offsets[step].out) =
          convert_element<Out>(values[step]);
    }
  });
}

}  // namespace

void copy_elements(GpuContext& gpu, std::span<PlannedCopy> copies) {
  const CopyRoute route = copies.front().route;
  const Walks walks = stage_walks<Elements>(gpu, copies, [](CopyPlan& plan, Elements& elements) {
    const uint32_t count = count_positions(plan);
    elements = {plan.in, plan.out, count};
    return divide_up(count, kTileElements);
  });
  visit_dtype(route.in, [&]<class In>() {
    launch(gpu, move_elements<CarrierOf<In>>, {walks.map.tiles, kCopyThreads}, walks, route.in,
           route.out);
  });
}

}  // namespace stoker::kernels
