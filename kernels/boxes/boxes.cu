#include <stoker/core/rounding.h>
#include <stoker/kernels/boxes/encode_boxes.h>
#include <stoker/kernels/boxes/move_boxes.h>

#include <stoker/kernels/gpu/launch.cuh>

namespace stoker::kernels {
namespace {

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / kWarpSize;

__global__ void move_boxes(const MoveBoxesTask* tasks, TileMap map) {
  const Tile tile = find_tile(map);
  const MoveBoxesTask& task = tasks[tile.task];
  const int64_t box = int64_t{tile.index} * kThreads + threadIdx.x;
  if (box < task.count) {
    task.move(box);
  }
}

struct Anchors {
  const float4* corners;
  int32_t count;

  __device__ CornerBox operator[](int32_t index) const {
    const float4 box = __ldg(corners + index);
    return {box.x, box.y, box.z, box.w};
  }
};

struct Matching {
  const CornerBox* boxes;
  const int32_t* labels;
  CentredBox* out_boxes;
  int32_t* out_labels;
  /// Each box's best anchor.
  int32_t* winners;
  int64_t count;
};

__device__ uint64_t greatest_of_warp(uint64_t key) {
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
    key = max(key, __shfl_xor_sync(kWholeWarp, key, distance));
  }
  return key;
}

/// A block for each box.
__global__ void find_best_anchors(const Matching* tasks, TileMap map, Anchors anchors) {
  __shared__ uint64_t keys[kWarps];
  const Tile tile = find_tile(map);
  const CornerBox box = tasks[tile.task].boxes[tile.index];
  // Positive floats are ordered as their bits are, and the anchor's index breaks a tie.
  uint64_t key = anchors.count - 1;
  for (auto anchor = static_cast<int32_t>(threadIdx.x); anchor < anchors.count;
       anchor += kThreads) {
    const float overlap = intersection_over_union(anchors[anchor], box);
    if (overlap >= kLeastOverlap) {
      key = max(key, uint64_t{__float_as_uint(overlap)} << 32 | static_cast<uint32_t>(anchor));
    }
  }
  key = greatest_of_warp(key);
  if (threadIdx.x % kWarpSize == 0) {
    keys[threadIdx.x / kWarpSize] = key;
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    for (const uint64_t other : keys) {
      key = max(key, other);
    }
    tasks[tile.task].winners[tile.index] = static_cast<int32_t>(key);
  }
}

/// A thread for each anchor.
__global__ void encode_anchors(const Matching* tasks, TileMap map, Anchors anchors,
                               BoxEncoding encoding) {
  const Tile tile = find_tile(map);
  const Matching task = tasks[tile.task];
  const auto index = static_cast<int32_t>(tile.index * kThreads + threadIdx.x);
  if (index >= anchors.count) {
    return;
  }
  const CornerBox anchor = anchors[index];
  float most = encoding.least_match;
  int32_t match = -1;
  for (int32_t box = 0; box < task.count; ++box) {
    const float overlap =
        task.winners[box] == index ? INFINITY : intersection_over_union(anchor, task.boxes[box]);
    if (overlap >= most) {
      most = overlap;
      match = box;
    }
  }
  task.out_boxes[index] =
      match < 0 ? encoding.unmatched(anchor) : encoding.matched(anchor, task.boxes[match]);
  task.out_labels[index] = match < 0 ? 0 : task.labels[match];
}

}  // namespace

void run(GpuContext& gpu, std::span<const MoveBoxesTask> tasks) {
  if (tasks.empty()) {
    return;
  }
  std::vector<int64_t> tiles;
  tiles.reserve(tasks.size());
  for (const MoveBoxesTask& task : tasks) {
    tiles.push_back(divide_up(task.count, kThreads));
  }
  const MoveBoxesTask* staged = gpu.upload(tasks);
  const TileMap map(gpu, tiles);
  launch(gpu, move_boxes, {map.tiles, kThreads}, staged, map);
}

void run(GpuContext& gpu, std::span<const EncodeBoxesTask> tasks) {
  if (tasks.empty()) {
    return;
  }
  const AnchorTable& table = *tasks.front().table;
  const Anchors anchors{reinterpret_cast<const float4*>(gpu.upload(table.anchors)),
                        static_cast<int32_t>(table.anchors.size())};
  const Scratchpad::Scope scope(gpu.scratchpad());
  const GpuContext::Staged<Matching> staged = gpu.stage<Matching>(std::ssize(tasks));
  std::vector<int64_t> boxes;
  boxes.reserve(tasks.size());
  for (const EncodeBoxesTask& task : tasks) {
    int32_t* winners = gpu.scratchpad().allocate<int32_t>(task.count).data();
    staged.host[boxes.size()] = {task.boxes,      task.labels, task.out_boxes,
                                 task.out_labels, winners,     task.count};
    boxes.push_back(task.count);
  }
  const TileMap by_box(gpu, boxes);
  const TileMap by_anchor(gpu,
                          std::vector<int64_t>(tasks.size(), divide_up(anchors.count, kThreads)));
  launch(gpu, find_best_anchors, {by_box.tiles, kThreads}, staged.device, by_box, anchors);
  launch(gpu, encode_anchors, {by_anchor.tiles, kThreads}, staged.device, by_anchor, anchors,
         table.encoding);
}

}  // namespace stoker::kernels
