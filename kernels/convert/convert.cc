#include <stoker/kernels/convert/convert.h>

#include <stoker/kernels/convert/wide_runs.h>
#include <stoker/kernels/copy/copy_plan.h>
#include <stoker/kernels/copy/strided_copy.h>

#include <algorithm>
#include <cstring>

namespace stoker::kernels {
namespace {

void convert_tile(const void* in, DType in_dtype, void* out, DType out_dtype, int64_t count) {
  alignas(64) float floats[kTileElements];
  const bool to_wide_integer = is_integer(out_dtype) && size_of(out_dtype) == 8;
  // An integer that float32 rounds is infinite as float16 anyway.
  if ((fits_float(in_dtype) && !to_wide_integer) ||
      (is_integer(in_dtype) && out_dtype == DType::Float16)) {
    to_float(in, in_dtype, floats, count);
    from_float(floats, out, out_dtype, count);
    return;
  }
  alignas(64) double doubles[kTileElements];
  if (in_dtype == DType::Float64) {
    from_double(static_cast<const double*>(in), out, out_dtype, count);
  } else if (out_dtype == DType::Float64) {
    integers_to_double(in, in_dtype, static_cast<double*>(out), count);
  } else {
    if (fits_float(in_dtype)) {
      to_float(in, in_dtype, floats, count);
      from_float(floats, doubles, DType::Float64, count);
    } else {
      integers_to_double(in, in_dtype, doubles, count);
    }
    from_double(doubles, out, out_dtype, count);
  }
}

}  // namespace

void convert(const void* in, DType in_dtype, void* out, DType out_dtype, int64_t count) {
  if (count == 0) {
    return;
  }
  if (in_dtype == out_dtype) {
    std::memcpy(out, in, static_cast<size_t>(count * size_of(in_dtype)));
  } else if (!is_floating(in_dtype) && !is_floating(out_dtype)) {
    convert_integers(in, in_dtype, out, out_dtype, count);
  } else if (in_dtype == DType::Float32 && out_dtype != DType::Int64 &&
             out_dtype != DType::UInt64) {
    from_float(static_cast<const float*>(in), out, out_dtype, count);
  } else if (out_dtype == DType::Float32) {
    to_float(in, in_dtype, static_cast<float*>(out), count);
  } else {
    for (int64_t done = 0; done < count; done += kTileElements) {
      convert_tile(static_cast<const std::byte*>(in) + done * size_of(in_dtype), in_dtype,
                   static_cast<std::byte*>(out) + done * size_of(out_dtype), out_dtype,
                   std::min(kTileElements, count - done));
    }
  }
}

void convert(const StridedView& in, const MutableStridedView& out) {
  if (in.shape != out.shape) {
    throw InternalError("cannot convert shape ", in.shape, " to shape ", out.shape);
  }
  if (in.dtype == out.dtype) {
    copy(in, out);
  } else if (in.shape.volume() > 0) {
    CopyPlan plan(in.data, in.strides, out.data, out.strides, in.shape);
    const int64_t run = plan.take_dense_run(size_of(in.dtype), size_of(out.dtype));
    plan.for_each_position(
        [&](const std::byte* from, std::byte* to) { convert(from, in.dtype, to, out.dtype, run); });
  }
}

}  // namespace stoker::kernels
