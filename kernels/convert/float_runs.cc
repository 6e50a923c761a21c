// `to_float` and `from_float`: one loop for each dtype and direction.

#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/simd.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stoker/kernels/convert/float_runs.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <stoker/kernels/convert/float_lanes-inl.h>

HWY_BEFORE_NAMESPACE();
namespace stoker::kernels::HWY_NAMESPACE {
namespace {

template <class In, class Out>
void convert_run(const In* HWY_RESTRICT in, Out* HWY_RESTRICT out, int64_t count) {
  int64_t done = 0;
  // Few instruction sets convert 64-bit integers, and the compiler vectorizes float64.
  if constexpr (sizeof(In) <= 4 && sizeof(Out) <= 4) {
    const auto lanes = static_cast<int64_t>(float_lanes::hn::Lanes(float_lanes::FloatTag()));
    if (count >= lanes) {
      for (; done < count - lanes; done += lanes) {
        float_lanes::store(float_lanes::load(in + done), out + done);
      }
      float_lanes::store(float_lanes::load(in + count - lanes), out + count - lanes);
      return;
    }
  }
  for (; done < count; ++done) {
    if constexpr (std::same_as<In, bool>) {
      // As in the vector loop, any nonzero byte is true. Pillow, for one, stores 255.
      out[done] = convert<Out>(reinterpret_cast<const uint8_t*>(in)[done] != 0);
    } else {
      out[done] = convert<Out>(in[done]);
    }
  }
}

void to_float(const void* in, DType in_dtype, float* out, int64_t count) {
  visit_dtype(in_dtype, [&]<class In>() { convert_run(static_cast<const In*>(in), out, count); });
}

void from_float(const float* in, void* out, DType out_dtype, int64_t count) {
  visit_dtype(out_dtype, [&]<class Out>() { convert_run(in, static_cast<Out*>(out), count); });
}

}  // namespace
}  // namespace stoker::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoker::kernels {

HWY_EXPORT(to_float);
HWY_EXPORT(from_float);

void to_float(const void* in, DType in_dtype, float* out, int64_t count) {
  HWY_DYNAMIC_DISPATCH(to_float)(in, in_dtype, out, count);
}

void from_float(const float* in, void* out, DType out_dtype, int64_t count) {
  HWY_DYNAMIC_DISPATCH(from_float)(in, out, out_dtype, count);
}

}  // namespace stoker::kernels
#endif
