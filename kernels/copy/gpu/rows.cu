// Copies, fills and common conversions along dense rows. A row is cut into packets that are aligned
// in the output, and two ends of under 32 elements, which a warp moves an element at a time.

#include <stoker/kernels/copy/gpu/units.h>

#include <stoker/kernels/copy/gpu/vectors.cuh>
#include <stoker/kernels/copy/gpu/walks.cuh>
#include <stoker/kernels/gpu/elements.cuh>

namespace stoker::kernels {
namespace {

constexpr int kWarps = kCopyThreads / kWarpSize;
// A warp moves the ends of this many rows at once.
constexpr int kEndRows = 4;

struct alignas(16) Rows {
  const std::byte* in;
  std::byte* out;
  /// In elements.
  int64_t length;
  uint32_t rows;
  /// Threads for each row, of which the last few may find no packet.
  FastDivisor slots;
};

/// The elements that a packet's loads touch before its start, and from its start on.
struct Reach {
  uint32_t back;
  uint32_t ahead;
};

struct ByteMover {
  using In = uint8_t;
  using Out = uint8_t;
  static constexpr int kInStep = 1;
  static constexpr int kCount = kVectorBytes;
  static constexpr int kUnroll = 4;

  __device__ static Reach reach(const std::byte* in) {
    return {skew_of(in), SkewedVector::reach(skew_of(in))};
  }
  __device__ void load(const std::byte* in) { vector.load(in); }
  __device__ uint4 get() const { return vector.get(); }

  SkewedVector vector;
};

template <class T>
struct Repeater {
  using In = T;
  using Out = T;
  static constexpr int kInStep = 0;
  static constexpr int kCount = kVectorBytes / sizeof(T);
  static constexpr int kUnroll = 4;

  __device__ static Reach reach(const std::byte* /*in*/) { return {0, kCount}; }
  __device__ void load(const std::byte* in) { value = read<T>(in); }
  __device__ uint4 get() const { return repeated(value); }

  T value{};
};

template <class From, class To>
struct Converter {
  using In = From;
  using Out = To;
  static constexpr int kInStep = sizeof(In);
  static constexpr int kCount = kVectorBytes / std::max(sizeof(In), sizeof(Out));
  static constexpr int kWords = sizeof(In) * kCount / sizeof(uint32_t);
  static constexpr int kUnroll = kWords == 1 ? 8 : 4;

  __device__ static uint32_t word_skew(const std::byte* in) {
    return sizeof(In) < sizeof(uint32_t) ? skew_of(in) % sizeof(uint32_t) : 0;
  }

  __device__ static Reach reach(const std::byte* in) {
    constexpr uint32_t kPerWord = sizeof(uint32_t) / sizeof(In);
    const uint32_t back = word_skew(in) / sizeof(In);
    return {back, back == 0 ? kCount : kCount + kPerWord - back};
  }

  __device__ void load(const std::byte* in) {
    skew = word_skew(in);
    const auto* first = reinterpret_cast<const uint32_t*>(in - skew);
    if (is_aligned(first, sizeof(words))) {
      words = *reinterpret_cast<const Packet<uint32_t, kWords>*>(first);
    } else {
#pragma unroll
      for (int index = 0; index < kWords; ++index) {
        words.items[index] = __ldg(first + index);
      }
    }
    if (skew != 0) {
      last_word = __ldg(first + kWords);
    }
  }

  __device__ Packet<Out, kCount> get() const {
    Packet<uint32_t, kWords> shifted;
#pragma unroll
    for (int index = 0; index < kWords; ++index) {
      const uint32_t next = index + 1 < kWords ? words.items[index + 1] : last_word;
      shifted.items[index] = __funnelshift_r(words.items[index], next, 8 * skew);
    }
    const auto packet = std::bit_cast<Packet<In, kCount>>(shifted);
    Packet<Out, kCount> converted;
#pragma unroll
    for (int index = 0; index < kCount; ++index) {
      converted.items[index] = convert_element<Out>(packet.items[index]);
    }
    return converted;
  }

  // Whole words take fewer loads and registers than narrow elements.
  Packet<uint32_t, kWords> words{};
  uint32_t last_word = 0;
  uint32_t skew = 0;
};

/// One row, and where its packets lie. No packet's loads leave the row.
template <class Mover>
struct Row {
  using Out = Mover::Out;

  __device__ Row(const Rows& rows, const WalkOffsets& offsets)
      : in(rows.in + offsets.in), out(reinterpret_cast<Out*>(rows.out + offsets.out)) {
    const uint32_t aligned = (kVectorBytes - skew_of(out)) / sizeof(Out) % Mover::kCount;
    const Reach reach = Mover::reach(source(aligned));
    first = aligned < reach.back ? aligned + Mover::kCount : aligned;
    const int64_t room = rows.length + Mover::kCount - (first + reach.ahead);
    packets = room > 0 ? static_cast<uint32_t>(static_cast<uint64_t>(room) / Mover::kCount) : 0;
  }

  __device__ const std::byte* source(int64_t column) const { return in + column * Mover::kInStep; }
  __device__ int64_t column_of(uint32_t packet) const {
    return first + int64_t{packet} * Mover::kCount;
  }

  const std::byte* in;
  Out* out;
  uint32_t first;
  uint32_t packets;
};

template <class Mover>
__device__ __forceinline__ void move_packets(const Walks<Rows>& walks, int32_t task,
                                             const Rows& rows, uint32_t first_slot) {
  constexpr int kUnroll = Mover::kUnroll;
  uint32_t indices[kUnroll];
  uint32_t packets[kUnroll];
#pragma unroll
  for (int step = 0; step < kUnroll; ++step) {
    indices[step] = first_slot + step * kCopyThreads + threadIdx.x;
    packets[step] = rows.slots.split(indices[step]);
    if (indices[step] >= rows.rows) {
      packets[step] = UINT32_MAX;
    }
  }
  WalkOffsets offsets[kUnroll];
  walks.locate(task, indices, offsets);

  Mover movers[kUnroll];
  using Stored = decltype(movers[0].get());
  Stored* places[kUnroll] = {};
#pragma unroll
  for (int step = 0; step < kUnroll; ++step) {
    const Row<Mover> row(rows, offsets[step]);
    if (packets[step] < row.packets) {
      const int64_t column = row.column_of(packets[step]);
      movers[step].load(row.source(column));
      places[step] = reinterpret_cast<Stored*>(row.out + column);
    }
  }
#pragma unroll
  for (int step = 0; step < kUnroll; ++step) {
    if (places[step] != nullptr) {
      *places[step] = movers[step].get();
    }
  }
}

/// A warp moves both ends of `kEndRows` rows, or of those before `end_row`.
template <class Mover>
__device__ __forceinline__ void move_ends(const Walks<Rows>& walks, int32_t task, const Rows& rows,
                                          uint32_t first_row, uint32_t end_row) {
  uint32_t indices[kEndRows];
#pragma unroll
  for (int step = 0; step < kEndRows; ++step) {
    indices[step] = first_row + step;
  }
  WalkOffsets offsets[kEndRows];
  walks.locate(task, indices, offsets);

  const uint32_t lane = threadIdx.x % kWarpSize;
  typename Mover::In values[2 * kEndRows] = {};
  typename Mover::Out* places[2 * kEndRows] = {};
#pragma unroll
  for (int step = 0; step < kEndRows; ++step) {
    const Row<Mover> row(rows, offsets[step]);
    const auto load = [&](int end, int64_t column) {
      if (first_row + step < end_row && column < rows.length) {
        values[2 * step + end] = *reinterpret_cast<const Mover::In*>(row.source(column));
        places[2 * step + end] = row.out + column;
      }
    };
    load(0, lane < row.first ? lane : rows.length);
    load(1, row.column_of(row.packets) + lane);
  }
#pragma unroll
  for (int index = 0; index < 2 * kEndRows; ++index) {
    if (places[index] != nullptr) {
      *places[index] = convert_element<typename Mover::Out>(values[index]);
    }
  }
}

template <class Mover>
__global__ void __launch_bounds__(kCopyThreads) move_rows(Walks<Rows> walks) {
  constexpr uint32_t kSlots = kCopyThreads * Mover::kUnroll;
  const Tile tile = find_tile(walks.map);
  const Rows rows = walks.headers[tile.task];
  const uint32_t first_slot = tile.index * kSlots;
  move_packets<Mover>(walks, tile.task, rows, first_slot);

  // A row's ends belong to the tile that has its first slot.
  const uint32_t first_row = first_slot == 0 ? 0 : rows.slots.quotient(first_slot - 1) + 1;
  const uint32_t end_row = min(rows.slots.quotient(first_slot + kSlots - 1) + 1, rows.rows);
  for (uint32_t row = first_row + threadIdx.x / kWarpSize * kEndRows; row < end_row;
       row += kWarps * kEndRows) {
    move_ends<Mover>(walks, tile.task, rows, row, end_row);
  }
}

template <class Mover>
void launch_rows(GpuContext& gpu, std::span<PlannedCopy> copies) {
  const Walks walks = stage_walks<Rows>(gpu, copies, [](CopyPlan& plan, Rows& rows) {
    const int64_t length = plan.take(plan.rank - 1).extent;
    const int64_t slots = std::max<int64_t>(length / Mover::kCount, 1);
    const int64_t all_slots = count_positions(plan, slots);
    rows = {plan.in, plan.out, length, count_positions(plan), FastDivisor(slots)};
    return divide_up(all_slots, kCopyThreads * Mover::kUnroll);
  });
  launch(gpu, move_rows<Mover>, {walks.map.tiles, kCopyThreads}, walks);
}

template <class In, class Out>
constexpr CopyRoute kConversion{launch_rows<Converter<In, Out>>, dtype_of<In>, dtype_of<Out>};

// Each costs compile time, and `copy_elements` keeps up with the memory if both dtypes are wide.
constexpr CopyRoute kConversions[] = {kConversion<uint8_t, float>, kConversion<uint8_t, Float16>,
                                      kConversion<int16_t, float>, kConversion<uint16_t, float>,
                                      kConversion<Float16, float>, kConversion<float, uint8_t>,
                                      kConversion<float, Float16>, kConversion<float, BFloat16>};

const CopyRoute* find_conversion(DType in, DType out) {
  return std::ranges::find_if(
      kConversions, [&](const CopyRoute& route) { return route.in == in && route.out == out; });
}

}  // namespace

void copy_rows(GpuContext& gpu, std::span<PlannedCopy> copies) {
  launch_rows<ByteMover>(gpu, copies);
}

void repeat_in_rows(GpuContext& gpu, std::span<PlannedCopy> copies) {
  visit_unit(size_of(copies.front().route.in),
             [&]<class T>() { launch_rows<Repeater<T>>(gpu, copies); });
}

void convert_rows(GpuContext& gpu, std::span<PlannedCopy> copies) {
  const CopyRoute& route = copies.front().route;
  find_conversion(route.in, route.out)->launch(gpu, copies);
}

bool converts_in_rows(DType in, DType out) {
  return find_conversion(in, out) != std::end(kConversions);
}

}  // namespace stoker::kernels
