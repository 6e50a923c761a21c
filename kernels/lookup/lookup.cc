#include <stoker/kernels/lookup/lookup.h>

#include <stoker/core/rounding.h>
#include <stoker/kernels/colour/pixel_runs.h>
#include <stoker/kernels/convert/convert.h>

#include <cstring>

namespace stoker::kernels {
namespace {

constexpr int64_t kTileElements = 1024;
// A thread's share of a large tensor.
constexpr int64_t kPartElements = int64_t{1} << 18;

/// Calls `visit(first, length)` with the parts of `count` elements.
void for_each_share(CpuContext& cpu, int64_t count, FunctionRef<void(int64_t, int64_t)> visit) {
  if (count > 0 && count <= kPartElements) {
    visit(0, count);
    return;
  }
  cpu.parallel_for(divide_up(count, kPartElements), [&](CpuContext&, int64_t part) {
    visit(part * kPartElements, std::min(kPartElements, count - part * kPartElements));
  });
}

/// Calls `visit(tile, first)` with all of `in` as `T`, a tile at a time.
template <class T>
void for_each_tile(CpuContext& cpu, const ConstTensorView& in,
                   FunctionRef<void(std::span<const T>, int64_t)> visit) {
  for_each_share(cpu, in.size(), [&](int64_t start, int64_t count) {
    if (in.dtype == dtype_of<T>) {
      visit(in.values<T>().subspan(start, count), start);
      return;
    }
    alignas(64) T tile[kTileElements];
    for (int64_t first = start; first < start + count; first += kTileElements) {
      const int64_t length = std::min(kTileElements, start + count - first);
      convert(in.data + first * size_of(in.dtype), in.dtype, tile, dtype_of<T>, length);
      visit(std::span<const T>(tile, static_cast<size_t>(length)), first);
    }
  });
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

/// With an entry for every byte, keys need neither widening nor a bound.
template <size_t kSize>
void look_up_bytes(CpuContext& cpu, const LookupTask& task) {
  std::array<uint8_t, 256 * kSize> table;
  for (int64_t key = 0, last = task.table.size() - 1; key < 256; ++key) {
    std::memcpy(&table[key * kSize], task.table.data + std::min(key, last) * kSize, kSize);
  }
  for_each_tile<uint8_t>(cpu, task.keys, [&](std::span<const uint8_t> keys, int64_t first) {
    auto* out = reinterpret_cast<uint8_t*>(task.out.data) + first * kSize;
    if constexpr (kSize == 1) {
      look_up_channels(keys.data(), out, std::ssize(keys), std::span(&table, 1));
    } else {
      const uint8_t* entries = table.data();
#pragma GCC unroll 8
      for (const uint8_t key : keys) {
        std::memcpy(out, entries + key * kSize, kSize);
        out += kSize;
      }
    }
  });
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
  if (task.keys.dtype == DType::UInt8 && task.keys.size() >= 256) {
    visit_size(task.out.dtype, [&]<size_t kSize>() { look_up_bytes<kSize>(cpu, task); });
    return;
  }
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
