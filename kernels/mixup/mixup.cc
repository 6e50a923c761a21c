#include <stoker/kernels/mixup/mixup.h>

#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/simd.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/mixup/mixup.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Does as many whole vectors as there are from `done` on, and returns where they end.
template <class D>
int64_t mix_bytes(D d, const uint8_t* first, const uint8_t* second, int16_t steps, uint8_t* out,
                  int64_t done, int64_t count) {
  const hn::Rebind<uint8_t, D> bytes;
  const auto weight = hn::Set(d, steps);
  for (const auto lanes = static_cast<int64_t>(hn::Lanes(d)); done + lanes <= count;
       done += lanes) {
    const auto base = hn::PromoteTo(d, hn::LoadU(bytes, second + done));
    const auto gap = hn::Sub(hn::PromoteTo(d, hn::LoadU(bytes, first + done)), base);
    const auto mixed = hn::Add(base, hn::MulFixedPoint15(gap, weight));
    hn::StoreU(hn::DemoteTo(bytes, mixed), bytes, out + done);
  }
  return done;
}

template <class T>
void mix_reals(const T* HWY_RESTRICT first, const T* HWY_RESTRICT second, int16_t steps,
               T* HWY_RESTRICT out, int64_t count) {
  const T weight = static_cast<T>(steps) / MixupTask::kSteps;
  for (int64_t index = 0; index < count; ++index) {
    out[index] = weight * first[index] + (1 - weight) * second[index];
  }
}

void mix_halves(const MixupTask& task) {
  constexpr int64_t kTile = 1024;
  const DType dtype = task.out.dtype;
  alignas(64) float first[kTile];
  alignas(64) float second[kTile];
  alignas(64) float mixed[kTile];
  for (int64_t done = 0, count = task.out.size(); done < count; done += kTile) {
    const int64_t length = std::min(kTile, count - done);
    const int64_t offset = done * size_of(dtype);
    kernels::to_float(task.first + offset, dtype, first, length);
    kernels::to_float(task.second + offset, dtype, second, length);
    mix_reals(first, second, task.steps, mixed, length);
    kernels::from_float(mixed, task.out.data + offset, dtype, length);
  }
}

template <class T>
void mix_as(const MixupTask& task) {
  const auto* first = reinterpret_cast<const T*>(task.first);
  const auto* second = reinterpret_cast<const T*>(task.second);
  auto* out = reinterpret_cast<T*>(task.out.data);
  const int64_t count = task.out.size();
  if constexpr (std::same_as<T, uint8_t>) {
    const int64_t done =
        mix_bytes(hn::ScalableTag<int16_t>(), first, second, task.steps, out, 0, count);
    mix_bytes(hn::CappedTag<int16_t, 1>(), first, second, task.steps, out, done, count);
  } else {
    mix_reals(first, second, task.steps, out, count);
  }
}

void mix(const MixupTask& task) {
  switch (task.out.dtype) {
    case DType::UInt8:
      return mix_as<uint8_t>(task);
    case DType::Float32:
      return mix_as<float>(task);
    case DType::Float64:
      return mix_as<double>(task);
    default:
      return mix_halves(task);
  }
}

}  // namespace
}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels {

HWY_EXPORT(mix);

void run(CpuContext& /*cpu*/, const MixupTask& task) { HWY_DYNAMIC_DISPATCH(mix)(task); }

}  // namespace stoker::kernels
#endif
