// An interpreter. Each instruction is dispatched once for all of a thread's elements of a chunk,
// which stay in registers from the first instruction to the last.

#include <stoker/kernels/elementwise/operand_layout.h>
#include <stoker/kernels/elementwise/zero_division.h>

#include <stoker/kernels/elementwise/fetch.cuh>
#include <stoker/kernels/elementwise/heavy_steps.cuh>
#include <stoker/kernels/gpu/first_fault.cuh>

namespace stoker::kernels {
namespace {

constexpr int kThreads = 128;
constexpr int64_t kSharedBytes = 48 << 10;

// How many chunks each warp computes.
template <class V>
constexpr uint32_t kRounds = std::same_as<V, NarrowValues> ? 4 : 8;

// With no such promise, the compiler spills registers to fit in more blocks.
template <class V>
constexpr int kResidentBlocks = std::same_as<V, NarrowValues> ? 6 : 5;

struct Launch {
  TileMap map;
  const ChunkedOutput* outputs;
  /// `operands` for each task.
  const OperandLayout* layouts;
  const AxisRun* runs;
  const Instruction* instructions;
  int32_t instruction_count;
  int32_t slots;
  int32_t operands;
  int32_t out_bytes;
  FaultLog faults;
};

/// What a fault's code holds.
struct FaultCode {
  Opcode opcode;
  DType dtype;

  constexpr uint32_t packed() const {
    return static_cast<uint32_t>(opcode) << 8 | static_cast<uint32_t>(dtype);
  }
  static constexpr FaultCode unpack(uint32_t code) {
    return {static_cast<Opcode>(code >> 8), static_cast<DType>(code & 0xffU)};
  }
};

/// `reported` has a bit for each element whose value has meant nothing since an earlier fault.
__device__ __forceinline__ void report_zero_divisions(const Instruction& instruction,
                                                      const WideValues& a, const WideValues& b,
                                                      const Chunk& chunk, const FaultLog& faults,
                                                      int32_t task, uint32_t& reported) {
  const bool is_power = instruction.opcode == Opcode::Power;
#pragma unroll
  for (int k = 0; k < WideValues::kCount; ++k) {
    const bool fails = is_power ? a[k] == 0 && is_negative(b[k], instruction.last) : b[k] == 0;
    if (fails && chunk.has(WideValues::offset(k)) && (reported >> k & 1U) == 0) {
      reported |= 1U << k;
      faults.report(task, chunk.first + WideValues::offset(k),
                    FaultCode{instruction.opcode, instruction.result}.packed(),
                    is_power ? b[k] : a[k]);
    }
  }
}

template <class V>
__global__ void __launch_bounds__(kThreads, kResidentBlocks<V>)
    evaluate_chunks(const Launch launch) {
  extern __shared__ BoundInstruction program[];
  const Tile tile = find_tile(launch.map);
  const ChunkedOutput out = launch.outputs[tile.task];
  const OperandLayout* layouts = launch.layouts + int64_t{tile.task} * launch.operands;
  for (int number = threadIdx.x; number < launch.instruction_count; number += blockDim.x) {
    program[number] = bind(launch.instructions[number], layouts);
  }
  __syncthreads();

  BoundInstruction* const end = program + launch.instruction_count;
  const Slots<V> slots(end, launch.slots);
  for_each_chunk<V>(out, tile.index, kRounds<V>, [&](const Chunk& chunk) {
    const auto fetch = [&](V& values, const BoundInstruction& bound) {
      if (bound.instruction.source == Instruction::Source::Operand) {
        fetch_operand(values, bound, launch.runs, chunk);
      } else {
        slots.restore(bound.instruction.index, values);
      }
    };
    V a{};
    uint32_t reported = 0;
#pragma unroll 1
    for (const BoundInstruction* bound = program; bound != end; ++bound) {
      const Instruction& instruction = bound->instruction;
      if (instruction.opcode == Opcode::Operand) {
        fetch(a, *bound);
      } else if (std::same_as<V, NarrowValues> || is_simple(instruction)) {
        if (instruction.source == Instruction::Source::None) {
          simple_step(instruction, a);
        } else {
          V b;
          fetch(b, *bound);
          simple_step(instruction, a, b);
        }
      } else if constexpr (std::same_as<V, WideValues>) {
        V b{};
        if (instruction.source != Instruction::Source::None) {
          fetch(b, *bound);
        }
        if (may_divide_by_zero(instruction)) {
          report_zero_divisions(instruction, a, b, chunk, launch.faults, tile.task, reported);
        }
        heavy_step(instruction, a, b);
      }
      if (instruction.save_to != Instruction::kNoSlot) {
        slots.save(instruction.save_to, a);
      }
    }
    store_chunk(a, out.data, launch.out_bytes, chunk);
  });
}

template <class V>
int64_t shared_bytes(const Program& program, int threads) {
  return std::ssize(program.instructions) * int64_t{sizeof(BoundInstruction)} +
         int64_t{program.slots} * threads * int64_t{sizeof(V)};
}

void raise_fault(int64_t /*task*/, uint32_t packed, uint64_t value) {
  const FaultCode code = FaultCode::unpack(packed);
  if (is_unsigned_integer(code.dtype)) {
    refuse_zero_division(code.opcode, value);
  }
  refuse_zero_division(code.opcode, static_cast<int64_t>(value));
}

}  // namespace

void run(GpuContext& gpu, std::span<const EvaluateTask> tasks) {
  if (tasks.empty()) {
    return;
  }
  const EvaluateTask& first = tasks.front();
  std::vector<ChunkedOutput> outputs;
  outputs.reserve(tasks.size());
  for (const EvaluateTask& task : tasks) {
    if (task.expression != first.expression) {
      throw InternalError("the tasks of one launch must share their expression");
    }
    task.check();
    outputs.emplace_back(task.out);
  }
  const auto operands = static_cast<int32_t>(first.operands.size());
  const auto layouts = gpu.stage<OperandLayout>(std::ssize(tasks) * operands);
  const OperandSummary summary = lay_out_operands(tasks, layouts.host);
  const Program program = compile(*first.expression, summary.is_scalar);

  // A program that saves many values makes room by holding fewer elements, then fewer threads.
  const bool is_light =
      program.is_light && shared_bytes<NarrowValues>(program, kThreads) <= kSharedBytes;
  const int threads =
      shared_bytes<WideValues>(program, kThreads) <= kSharedBytes ? kThreads : kWarpSize;
  const int64_t shared = is_light ? shared_bytes<NarrowValues>(program, threads)
                                  : shared_bytes<WideValues>(program, threads);
  require(shared <= kSharedBytes, "an expression of ", program.instructions.size(),
          " steps that keeps ", program.slots, " values at once is too large for a GPU; split it");

  const int64_t tile_size =
      int64_t{threads} * (is_light ? kRounds<NarrowValues> * NarrowValues::kCount
                                   : kRounds<WideValues> * WideValues::kCount);
  std::vector<int64_t> tiles(tasks.size());
  std::ranges::transform(outputs, tiles.begin(),
                         [&](const ChunkedOutput& out) { return out.tiles(tile_size); });
  Launch plan{.map = TileMap(gpu, tiles),
              .outputs = gpu.upload(outputs),
              .layouts = layouts.device,
              .runs = gpu.upload(summary.runs),
              .instructions = gpu.upload(program.instructions),
              .instruction_count = static_cast<int32_t>(program.instructions.size()),
              .slots = program.slots,
              .operands = operands,
              .out_bytes = static_cast<int32_t>(size_of(first.out.dtype))};
  const auto start = [&](FaultLog faults) {
    plan.faults = faults;
    launch(gpu, is_light ? evaluate_chunks<NarrowValues> : evaluate_chunks<WideValues>,
           {plan.map.tiles, threads, shared}, plan);
  };
  if (program.may_fault) {
    launch_with_faults(gpu, std::ssize(tasks), start, raise_fault);
  } else {
    start({});
  }
}

}  // namespace stoker::kernels
