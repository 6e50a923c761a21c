#include <stoker/kernels/convert/convert.h>

#include <stoker/kernels/copy/copy_plan.h>
#include <stoker/kernels/copy/strided_copy.h>

#include <algorithm>
#include <cstring>

namespace stoker::kernels {
namespace {

constexpr int64_t kTileElements = 1024;

template <class In, class Out>
void convert_each(const void* in, void* out, int64_t count) {
  const auto* first = static_cast<const In*>(in);
  std::transform(first, first + count, static_cast<Out*>(out),
                 [](In value) { return convert<Out>(value); });
}

// Between them, the three 64-bit types hold every value that float32 does not.
template <class Wide>
void from_wide(const void* in, void* out, DType out_dtype, int64_t count) {
  visit_dtype(out_dtype, [&]<class Out>() { convert_each<Wide, Out>(in, out, count); });
}

template <class In>
void to_wide(const void* in, void* out, DType out_dtype, int64_t count) {
  visit_dtype(out_dtype, [&]<class Out>() {
    if constexpr (sizeof(Out) == 8) {
      convert_each<In, Out>(in, out, count);
    }
  });
}

void convert_tile(const void* in, DType in_dtype, void* out, DType out_dtype, int64_t count) {
  if (fits_float(in_dtype)) {
    alignas(64) float tile[kTileElements];
    to_float(in, in_dtype, tile, count);
    from_float(tile, out, out_dtype, count);
  } else if (in_dtype == DType::Float64) {
    from_wide<double>(in, out, out_dtype, count);
  } else if (in_dtype == DType::UInt64) {
    from_wide<uint64_t>(in, out, out_dtype, count);
  } else if (in_dtype == DType::Int64) {
    from_wide<int64_t>(in, out, out_dtype, count);
  } else if (size_of(out_dtype) == 8) {
    if (in_dtype == DType::Int32) {
      to_wide<int32_t>(in, out, out_dtype, count);
    } else {
      to_wide<uint32_t>(in, out, out_dtype, count);
    }
  } else {
    alignas(64) int64_t tile[kTileElements];
    if (in_dtype == DType::Int32) {
      convert_each<int32_t, int64_t>(in, tile, count);
    } else {
      convert_each<uint32_t, int64_t>(in, tile, count);
    }
    from_wide<int64_t>(tile, out, out_dtype, count);
  }
}

}  // namespace

void convert(const void* in, DType in_dtype, void* out, DType out_dtype, int64_t count) {
  if (count == 0) {
    return;
  }
  if (in_dtype == out_dtype) {
    std::memcpy(out, in, static_cast<size_t>(count * size_of(in_dtype)));
  } else if (in_dtype == DType::Float32) {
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
