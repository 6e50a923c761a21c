#include <stoker/kernels/lookup/lookup.h>

#include <cstring>
#include <stoker/kernels/elementwise/chunk.cuh>
#include <stoker/kernels/gpu/first_fault.cuh>

namespace stoker::kernels {
namespace {

constexpr int kThreads = 128;
constexpr uint32_t kRounds = 4;
constexpr int kLabelThreads = 256;

struct Keys {
  ChunkedOutput out;
  const std::byte* data;
};

struct Table {
  const std::byte* entries;
  int32_t entry_bytes;
  int32_t key_bytes;
  /// Keys from this one up, read as unsigned, get the entry `beyond`.
  uint32_t bound;
  uint32_t beyond;
};

template <class V>
__global__ void __launch_bounds__(kThreads) look_up(const Keys* tasks, TileMap map, Table table) {
  const Tile tile = find_tile(map);
  const Keys keys = tasks[tile.task];
  for_each_chunk<V>(keys.out, tile.index, kRounds, [&](const Chunk& chunk) {
    V values;
    load_chunk(values, keys.data, table.key_bytes, chunk);
    values.assign([&](int k) { return values[k] < table.bound ? values[k] : table.beyond; });
    gather(values, table.entries, table.entry_bytes);
    store_chunk(values, keys.out.data, table.entry_bytes, chunk);
  });
}

Table upload_table(GpuContext& gpu, const ConstTensorView& entries, DType key_dtype) {
  const auto last = static_cast<uint32_t>(entries.size() - 1);
  Table table{gpu.upload(entries.bytes()), static_cast<int32_t>(size_of(entries.dtype)),
              static_cast<int32_t>(size_of(key_dtype)), last, last};
  if (key_dtype == DType::Bool) {
    table.bound = table.beyond = std::min(last, 1U);
  } else if (key_dtype == DType::Int8 || key_dtype == DType::Int16) {
    table.bound = std::min(last, 1U << (8 * table.key_bytes - 1));
  }
  return table;
}

struct Labels {
  const std::byte* data;
  std::byte* out;
  uint32_t count;
  FastDivisor inner;
};

struct Mark {
  uint64_t bits;
  int32_t bytes;
  uint32_t classes;
  DType label_dtype;
  int64_t label_bytes;
};

__global__ void mark_labels(const Labels* tasks, TileMap map, Mark mark, FaultLog faults) {
  const Tile tile = find_tile(map);
  const Labels labels = tasks[tile.task];
  const uint32_t index = tile.index * kLabelThreads + threadIdx.x;
  if (index >= labels.count) {
    return;
  }
  const auto label = load_element<double>(labels.data + index * mark.label_bytes, mark.label_dtype);
  if (!(label >= 0 && label < mark.classes && label == floor(label))) {
    faults.report(tile.task, index, 0, __double_as_longlong(label));
    return;
  }
  uint32_t row = index;
  const uint32_t column = labels.inner.split(row);
  const uint32_t place =
      (row * mark.classes + static_cast<uint32_t>(label)) * labels.inner.divisor() + column;
  switch_size<uint64_t>(
      mark.bytes, [&]<class T>() { as_global<T>(labels.out)[place] = static_cast<T>(mark.bits); });
}

}  // namespace

void run(GpuContext& gpu, std::span<const LookupTask> tasks) {
  if (tasks.empty()) {
    return;
  }
  const Table table = upload_table(gpu, tasks.front().table, tasks.front().keys.dtype);
  const bool is_narrow = table.entry_bytes <= 4 && table.key_bytes <= 4;
  const int64_t tile_size =
      int64_t{kRounds} * kThreads * (is_narrow ? NarrowValues::kCount : WideValues::kCount);
  const GpuContext::Staged<Keys> keys = gpu.stage<Keys>(std::ssize(tasks));
  std::vector<int64_t> tiles;
  tiles.reserve(tasks.size());
  for (const LookupTask& task : tasks) {
    const ChunkedOutput out(task.out);
    keys.host[tiles.size()] = {out, task.keys.data};
    tiles.push_back(out.tiles(tile_size));
  }
  const TileMap map(gpu, tiles);
  launch(gpu, is_narrow ? look_up<NarrowValues> : look_up<WideValues>, {map.tiles, kThreads},
         keys.device, map, table);
}

void run(GpuContext& gpu, std::span<const MarkLabelsTask> tasks) {
  if (tasks.empty()) {
    return;
  }
  const GpuContext::Staged<Labels> labels = gpu.stage<Labels>(std::ssize(tasks));
  std::vector<int64_t> tiles;
  tiles.reserve(tasks.size());
  for (const MarkLabelsTask& task : tasks) {
    check_gpu_sample_size(task.out.shape);
    const int64_t count = task.labels.size();
    labels.host[tiles.size()] = {task.labels.data, task.out.data, static_cast<uint32_t>(count),
                                 FastDivisor(count == 0 ? 1 : task.inner())};
    tiles.push_back(divide_up(count, kLabelThreads));
  }
  const MarkLabelsTask& first = tasks.front();
  Mark mark{0, static_cast<int32_t>(size_of(first.out.dtype)),
            static_cast<uint32_t>(first.classes()), first.labels.dtype,
            size_of(first.labels.dtype)};
  std::memcpy(&mark.bits, first.value, mark.bytes);
  const TileMap map(gpu, tiles);
  launch_with_faults(
      gpu, std::ssize(tasks),
      [&](FaultLog faults) {
        launch(gpu, mark_labels, {map.tiles, kLabelThreads}, labels.device, map, mark, faults);
      },
      [classes = first.classes()](int64_t, uint32_t, uint64_t bits) {
        refuse_label(std::bit_cast<double>(bits), classes);
      });
}

}  // namespace stoker::kernels
