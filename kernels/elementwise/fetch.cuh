#pragma once

#include <stoker/kernels/elementwise/operand_layout.h>

#include <stoker/kernels/elementwise/simple_steps.cuh>

// The sources of an instruction: operands of any layout, and slots.

namespace stoker::kernels {

/// An instruction with its operand looked up for one task.
struct BoundInstruction {
  Instruction instruction;
  union {
    const std::byte* data;
    /// In its place, for a single number.
    uint64_t word;
  };
  int32_t first_run;
  int32_t run_count;
};

/// One element, extended with zeros.
template <class Word>
__device__ __forceinline__ Word read_word(const std::byte* data, uint32_t index,
                                          int element_bytes) {
  Values<Word, 1> word{index};
  gather(word, data, element_bytes);
  return word[0];
}

__device__ inline BoundInstruction bind(Instruction instruction, const OperandLayout* layouts) {
  if (instruction.source != Instruction::Source::Operand) {
    return {instruction};
  }
  const OperandLayout layout = layouts[instruction.index];
  BoundInstruction bound{instruction, {layout.data}, layout.first_run, layout.run_count};
  if (layout.run_count == OperandLayout::kScalar) {
    Values<uint64_t, 1> number{read_word<uint64_t>(layout.data, 0, instruction.stored_bytes)};
    extend(number, instruction.stored);
    if (instruction.fetched != instruction.stored) {
      convert_step(number, instruction.stored, instruction.fetched);
    }
    bound.word = number[0];
  }
  return bound;
}

/// Sets each value to the index of its element in an operand that is broadcast.
template <class V>
__device__ __forceinline__ void find_indices(V& indices, const AxisRun* runs, int count,
                                             const Chunk& chunk) {
  indices.assign([](int) { return 0U; });
#pragma unroll 1
  for (int number = 0; number < count; ++number) {
    const AxisRun run = runs[number];
    const auto advance = [&](int k, uint32_t position) {
      return static_cast<uint32_t>(indices[k]) * run.extent.divisor() + run.extent.split(position);
    };
    if (run.inner.divisor() == 1) {
      indices.assign([&](int k) { return advance(k, chunk.clamped(V::offset(k))); });
    } else {
      indices.assign(
          [&](int k) { return advance(k, run.inner.quotient(chunk.clamped(V::offset(k)))); });
    }
  }
}

/// Reads an operand that has one value for each channel of interleaved or planar data, with one
/// load. Returns false, for the whole warp, if it is neither.
template <class V>
__device__ __forceinline__ bool load_channels(V& values, const std::byte* data, int element_bytes,
                                              AxisRun run, const Chunk& chunk) {
  using Word = typename V::Word;
  const uint32_t lane = threadIdx.x % kWarpSize;
  const auto channel_of = [&](uint32_t position) { return run.extent.split(position); };
  if (run.inner.divisor() == 1 && run.extent.divisor() + V::kGroup - 1 <= kWarpSize) {
    // The lanes hold the channels over and over, so those of any group are in adjacent lanes.
    const auto held = read_word<Word>(data, channel_of(lane), element_bytes);
    values.assign([&](int k) {
      const int item = k % V::kGroup;
      return __shfl_sync(kWholeWarp, held, channel_of(chunk.first + V::offset(k - item)) + item);
    });
    return true;
  }
  const uint32_t start = chunk.first - lane * V::kGroup;
  const uint32_t plane = run.inner.quotient(start);
  if (plane != run.inner.quotient(start + V::kChunkSize - 1)) {
    return false;
  }
  const auto word = read_word<Word>(data, channel_of(plane), element_bytes);
  values.assign([&](int) { return word; });
  return true;
}

template <class V>
__device__ __forceinline__ void fetch_operand(V& values, const BoundInstruction& bound,
                                              const AxisRun* runs, const Chunk& chunk) {
  if (bound.run_count == OperandLayout::kScalar) {
    values.assign([&](int) { return static_cast<typename V::Word>(bound.word); });
    return;
  }
  const std::byte* data = bound.data;
  const int element_bytes = bound.instruction.stored_bytes;
  if (bound.run_count == OperandLayout::kDense) {
    load_chunk(values, data, element_bytes, chunk);
  } else if (bound.run_count > 1 || !chunk.is_whole ||
             !load_channels(values, data, element_bytes, runs[bound.first_run], chunk)) {
    find_indices(values, runs + bound.first_run, bound.run_count, chunk.opaque());
    gather(values, data, element_bytes);
  }
  extend(values, bound.instruction.stored);
}

/// One thread's saved values. Those of a warp are interleaved, so that no two want the same bank.
template <class V>
class Slots {
 public:
  __device__ Slots(void* shared, int count)
      : groups_(static_cast<Group*>(shared) + threadIdx.x % kWarpSize +
                threadIdx.x / kWarpSize * count * kGroups * kWarpSize) {}

  __device__ __forceinline__ void save(int slot, const V& values) const {
#pragma unroll
    for (int group = 0; group < kGroups; ++group) {
      Group packed;
#pragma unroll
      for (int item = 0; item < V::kGroup; ++item) {
        packed.items[item] = values[group * V::kGroup + item];
      }
      at(slot, group) = packed;
    }
  }

  __device__ __forceinline__ void restore(int slot, V& values) const {
    Group groups[kGroups];
#pragma unroll
    for (int group = 0; group < kGroups; ++group) {
      groups[group] = at(slot, group);
    }
    values.assign([&](int k) { return groups[k / V::kGroup].items[k % V::kGroup]; });
  }

 private:
  using Group = Packet<typename V::Word, V::kGroup>;
  static constexpr int kGroups = V::kCount / V::kGroup;

  __device__ Group& at(int slot, int group) const {
    return groups_[(slot * kGroups + group) * kWarpSize];
  }

  Group* groups_;
};

}  // namespace stoker::kernels
