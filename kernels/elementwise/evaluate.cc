// The output is cut into tiles, and every step runs over one tile before the next tile begins, so
// intermediate values stay in the first-level cache. A tile is some indices of one axis with all of
// the axes inside it. Its part of any dense operand is therefore contiguous, and a loop is as long
// as the tile however short the innermost axis is.

#include <stoker/kernels/elementwise/evaluate.h>

#include <stoker/kernels/elementwise/broadcast.h>
#include <stoker/kernels/elementwise/loops.h>
#include <stoker/kernels/elementwise/repeat.h>

#include <algorithm>
#include <cstring>
#include <memory>

namespace stoker::kernels {
namespace {

using Step = Expression::Step;

constexpr int64_t kCacheBudgetBytes = 24 << 10;
constexpr int64_t kSmallestTile = 256;
constexpr int64_t kWidestVector = 64;
// Tiles hold about the same amount of work, so this many are worth waking a thread for.
constexpr int64_t kTilesPerPart = 256;

struct Tiling {
  Shape shape;       // Of the output, with its axes merged.
  int axis;          // The axis that is cut. One index of it is a row.
  int64_t row_size;  // In elements.
  int64_t rows;      // In a full tile.

  int64_t tile_size() const { return rows * row_size; }
  int64_t tiles_per_line() const { return (shape[axis] + rows - 1) / rows; }
  int64_t tile_count() const { return shape.slice(0, axis).volume() * tiles_per_line(); }

  /// Where a tile begins, on the axes up to the one that is cut.
  Coordinates start_of(int64_t tile) const {
    Coordinates start = Shape::filled(axis + 1, 0);
    start[axis] = tile % tiles_per_line() * rows;
    int64_t line = tile / tiles_per_line();
    for (int outer = axis - 1; outer >= 0; --outer) {
      start[outer] = line % shape[outer];
      line /= shape[outer];
    }
    return start;
  }
};

Tiling choose_tiling(const Shape& shape, std::span<const Step> steps) {
  int64_t bytes_per_element = 0;
  for (const Step& step : steps) {
    bytes_per_element += size_of(step.dtype);
  }
  const int64_t capacity = std::max(kCacheBudgetBytes / bytes_per_element, kSmallestTile);
  Tiling tiling{shape, shape.rank() - 1, 1, 0};
  while (tiling.axis > 0 && tiling.row_size * shape[tiling.axis] <= capacity) {
    tiling.row_size *= shape[tiling.axis--];
  }
  tiling.rows = capacity / tiling.row_size;
  if (tiling.rows > kWidestVector) {
    tiling.rows -= tiling.rows % kWidestVector;  // Leaves the loops no scalar remainder.
  }
  tiling.rows = std::min(tiling.rows, shape[tiling.axis]);
  return tiling;
}

/// One step's values for the current tile.
struct Slot {
  const std::byte* values = nullptr;
  std::byte* buffer = nullptr;
  int64_t element_size = 0;
  bool changed = false;  // If no argument has, as with a constant, the step need not run again.
  Loop loop = nullptr;

  // For an operand.
  const std::byte* tensor = nullptr;
  const Shape* shape = nullptr;
  const std::byte* source = nullptr;  // The part of the tensor that `values` came from.
  int64_t rows = 0;                   // How many rows of `values` are valid.
};

class Evaluator {
 public:
  Evaluator(Scratchpad& scratchpad, std::span<const Step> steps, const Tiling& tiling,
            std::span<const ConstTensorView> operands, std::span<const Shape> shapes)
      : steps_(steps), tiling_(tiling), slots_(scratchpad.allocate<Slot>(std::ssize(steps))) {
    const auto allocate_tile = [&](int64_t element_size) {
      return scratchpad.allocate_bytes(tiling.tile_size() * element_size + kRepeatSlack);
    };
    spare_ = allocate_tile(sizeof(int64_t));
    size_t operand = 0;
    for (size_t i = 0; i < steps.size(); ++i) {
      Slot& slot = *std::construct_at(&slots_[i]);
      slot.element_size = size_of(steps[i].dtype);
      slot.buffer = allocate_tile(slot.element_size);
      if (steps[i].opcode == Opcode::Operand) {
        slot.tensor = operands[operand].data;
        slot.shape = &shapes[operand++];
      } else {
        slot.values = slot.buffer;
        const Step& step = steps[i];
        slot.loop = find_loop({step.opcode, step.dtype, steps[step.arguments[0]].dtype,
                               steps[step.arguments[step.num_arguments - 1]].dtype});
      }
    }
  }

  /// Computes `count` tiles of the tensor `out`, from the one numbered `first`.
  void run(std::byte* out, int64_t first, int64_t count) {
    const int axis = tiling_.axis;
    const int64_t row_bytes = tiling_.row_size * slots_.back().element_size;
    Coordinates start = tiling_.start_of(first);
    out += (first / tiling_.tiles_per_line() * tiling_.shape[axis] + start[axis]) * row_bytes;
    for (; count > 0; --count) {
      const int64_t rows = std::min(tiling_.rows, tiling_.shape[axis] - start[axis]);
      compute_tile(start, rows, out);
      out += rows * row_bytes;
      start[axis] += rows;
      for (int carry = axis; carry > 0 && start[carry] == tiling_.shape[carry]; --carry) {
        start[carry] = 0;
        ++start[carry - 1];
      }
    }
  }

 private:
  void compute_tile(const Coordinates& start, int64_t rows, std::byte* out) {
    const int64_t count = rows * tiling_.row_size;
    for (size_t i = 0; i < steps_.size(); ++i) {
      Slot& slot = slots_[i];
      if (steps_[i].opcode == Opcode::Operand) {
        load(slot, start, rows);
        continue;
      }
      const bool is_result = i + 1 == steps_.size();
      std::array<const std::byte*, Expression::kMaxArguments> arguments{};
      slot.changed = is_result;
      for (int k = 0; k < steps_[i].num_arguments; ++k) {
        const Slot& argument = slots_[steps_[i].arguments[k]];
        arguments[k] = argument.values;
        slot.changed |= argument.changed;
      }
      if (slot.changed) {
        slot.loop(is_result ? out : slot.buffer, arguments.data(), count);
      }
    }
    if (steps_.back().opcode == Opcode::Operand) {
      std::memmove(out, slots_.back().values, count * slots_.back().element_size);
    }
  }

  void load(Slot& slot, const Coordinates& start, int64_t rows) {
    const Shape& shape = *slot.shape;
    int64_t offset = 0;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      const bool moves = axis <= tiling_.axis && shape[axis] != 1;
      offset = offset * shape[axis] + (moves ? start[axis] : 0);
    }
    const std::byte* source = slot.tensor + offset * slot.element_size;
    slot.changed = source != slot.source || rows > slot.rows;
    if (slot.changed) {
      slot.source = source;
      slot.rows = rows;
      slot.values = expand(slot);
    }
  }

  /// Repeats the slot's source along each axis on which it is broadcast, innermost first.
  const std::byte* expand(const Slot& slot) const {
    const Shape& shape = *slot.shape;
    const auto extent = [&](int axis) {
      return axis == tiling_.axis ? slot.rows : tiling_.shape[axis];
    };
    int64_t blocks = 1;
    int passes = 0;
    for (int axis = tiling_.axis; axis < shape.rank(); ++axis) {
      blocks *= shape[axis] == 1 ? 1 : extent(axis);
      passes += shape[axis] == 1 && extent(axis) > 1 ? 1 : 0;
    }
    const std::byte* values = slot.source;
    int64_t block_bytes = slot.element_size;
    for (int axis = shape.rank() - 1; passes > 0; --axis) {
      if (shape[axis] != 1) {
        blocks /= extent(axis);
      } else if (extent(axis) > 1) {
        // The passes alternate between two buffers, and end in the slot's own.
        std::byte* target = --passes % 2 == 0 ? slot.buffer : spare_;
        repeat_blocks(target, values, blocks, block_bytes, extent(axis));
        values = target;
      }
      block_bytes *= extent(axis);
    }
    return values;
  }

  std::span<const Step> steps_;
  Tiling tiling_;
  std::span<Slot> slots_;
  std::byte* spare_;
};

}  // namespace

void EvaluateTask::check() const {
  const std::span<const Step> steps = expression->steps();
  bool matches = !steps.empty() && steps.back().dtype == out.dtype;
  size_t count = 0;
  for (const Step& step : steps) {
    if (step.opcode == Opcode::Operand) {
      matches = matches && count < operands.size() && operands[count].dtype == step.dtype;
      ++count;
    }
  }
  if (!matches || count != operands.size()) {
    throw InternalError("the tensors do not have the types that the expression was built for");
  }
}

void run(CpuContext& cpu, const EvaluateTask& task) {
  task.check();
  const std::span<const Step> steps = task.expression->steps();
  const std::span<const ConstTensorView> operands = task.operands;
  const TensorView& out = task.out;

  const Scratchpad::Scope scope(cpu.scratchpad());
  const std::span<Shape> shapes = cpu.scratchpad().allocate<Shape>(std::ssize(operands));
  for (size_t i = 0; i < operands.size(); ++i) {
    std::construct_at(&shapes[i], operands[i].shape);
  }
  Shape shape = out.shape;
  merge_broadcast_axes(shape, shapes);
  if (out.size() == 0) {
    return;
  }
  const Tiling tiling = choose_tiling(shape, steps);
  const int64_t tiles = tiling.tile_count();
  if (tiles < 2 * kTilesPerPart) {
    Evaluator(cpu.scratchpad(), steps, tiling, operands, shapes).run(out.data, 0, tiles);
    return;
  }
  const int64_t parts = (tiles + kTilesPerPart - 1) / kTilesPerPart;
  cpu.parallel_for(parts, [&](CpuContext& thread, int64_t part) {
    const int64_t first = part * kTilesPerPart;
    Evaluator(thread.scratchpad(), steps, tiling, operands, shapes)
        .run(out.data, first, std::min(kTilesPerPart, tiles - first));
  });
}

}  // namespace stoker::kernels
