#include <stoker/kernels/lookup/lookup.h>

#include <stoker/kernels/convert/convert.h>

#include <cstring>

namespace stoker::kernels {
namespace {

constexpr int64_t kTileElements = 1024;
// A thread's share of a large tensor.
constexpr int64_t kPartElements = int64_t{1} << 18;

/// Calls `visit(tile, first)` with all of `in` as `T`, a tile at a time.
template <class T>
void for_each_tile(CpuContext& cpu, const ConstTensorView& in,
                   FunctionRef<void(std::span<const T>, int64_t)> visit) {
  const int64_t count = in.size();
  const auto run_part = [&](CpuContext&, int64_t part) {
    alignas(64) T tile[kTileElements];
    const int64_t last = std::min(count, (part + 1) * kPartElements);
    for (int64_t first = part * kPartElements; first < last; first += kTileElements) {
      const int64_t length = std::min(kTileElements, last - first);
      convert(in.data + first * size_of(in.dtype), in.dtype, tile, dtype_of<T>, length);
      visit(std::span<const T>(tile, static_cast<size_t>(length)), first);
    }
  };
  if (count <= kPartElements) {
    run_part(cpu, 0);
  } else {
    cpu.parallel_for((count + kPartElements - 1) / kPartElements, run_part);
  }
}

/// Calls `visitor.operator()<kSize>()` with the size of an element of `dtype`.
template <class Visitor>
void visit_size(DType dtype, const Visitor& visitor) {
  visit_dtype(dtype, [&]<class T>() { visitor.template operator()<sizeof(T)>(); });
}

template <size_t kSize>
void gather(std::span<const int32_t> keys, const std::byte* table, uint32_t last, std::byte* out) {
#pragma GCC unroll 4
  for (const int32_t key : keys) {
    // As unsigned, a negative key is past the end.
    std::memcpy(out, table + std::min(static_cast<uint32_t>(key), last) * kSize, kSize);
    out += kSize;
  }
}

/// `inner` labels in a row have adjacent places in the output.
template <size_t kSize>
void scatter(std::span<const double> labels, int64_t first, int64_t classes, int64_t inner,
             const std::byte* value, std::byte* out) {
  int64_t column = first % inner;
  int64_t block = (first - column) * classes;
  for (const double label : labels) {
    const bool in_range = label >= 0 && label < static_cast<double>(classes);
    const int64_t index = in_range ? static_cast<int64_t>(label) : 0;
    if (static_cast<double>(index) != label || !in_range) [[unlikely]] {
      refuse_label(label, classes);
    }
    std::memcpy(out + (block + index * inner + column) * kSize, value, kSize);
    if (++column == inner) {
      column = 0;
      block += inner * classes;
    }
  }
}

}  // namespace

void run(CpuContext& cpu, const LookupTask& task) {
  const auto last = static_cast<uint32_t>(task.table.size() - 1);
  for_each_tile<int32_t>(cpu, task.keys, [&](std::span<const int32_t> tile, int64_t first) {
    visit_size(task.out.dtype, [&]<size_t kSize>() {
      gather<kSize>(tile, task.table.data, last, task.out.data + first * kSize);
    });
  });
}

void run(CpuContext& cpu, const MarkLabelsTask& task) {
  const int64_t inner = task.inner();
  for_each_tile<double>(cpu, task.labels, [&](std::span<const double> tile, int64_t first) {
    visit_size(task.out.dtype, [&]<size_t kSize>() {
      scatter<kSize>(tile, first, task.classes(), inner, task.value, task.out.data);
    });
  });
}

void refuse_label(double label, int64_t classes) {
  throw ArgumentError("the label ", label, " is not a whole number from 0 to ", classes - 1,
                      "; correct it, or the number of classes");
}

}  // namespace stoker::kernels
