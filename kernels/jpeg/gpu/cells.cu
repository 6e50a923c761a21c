// A thread decodes a cell. The lanes of a warp go through their blocks in step, so they use the
// same tables, and transform without diverging. Coefficients never leave shared memory.

#include <stoker/kernels/jpeg/gpu/passes.h>

#include <stoker/kernels/gpu/launch.cuh>
#include <stoker/kernels/jpeg/gpu/bit_reader.cuh>
#include <stoker/kernels/jpeg/gpu/codes.cuh>
#include <stoker/kernels/jpeg/gpu/idct.cuh>

namespace stoker::kernels::jpeg {
namespace {

constexpr int kThreads = CellPass::kTileCells;

// Each thread's coefficients lie in a bank of its own, two to a word, so lanes never conflict.
constexpr uint32_t slot_of(uint32_t place) { return place / 2 * 2 * kThreads + place % 2; }

// For each coefficient in the order of the file.
__device__ constexpr std::array<uint16_t, 64> kSlots = [] {
  std::array<uint16_t, 64> slots{};
  for (int k = 0; k < 64; ++k) {
    slots[k] = slot_of(kZigzag[k]);
  }
  return slots;
}();

struct Shared {
  SharedTables tables;
  std::array<uint16_t, 64> slots;
  alignas(4) std::array<int16_t, 64 * kThreads> coefficients;
};

class CellDecoder {
 public:
  __device__ CellDecoder(Shared& shared, const CellPass& pass, const IndexEntry& entry)
      : shared_(shared),
        coefficients_(&shared.coefficients[2 * threadIdx.x]),
        reader_(reinterpret_cast<const uint32_t*>(pass.packet), pass.packet_words,
                entry.position_halves[0] | uint32_t{entry.position_halves[1]} << 16),
        luma_(entry.predictors[0]),
        blue_(entry.predictors[1]),
        red_(entry.predictors[2]) {}

  __device__ void restart() {
    reader_.restart();
    luma_ = blue_ = red_ = 0;
  }

  __device__ void read_block(int component) {
#pragma unroll
    for (int place = 0; place < 64; ++place) {
      coefficients_[slot_of(place)] = 0;
    }
    read_dc(component);
    slots_used_ = 0;
    for (uint32_t k = 1; k < 64; ++k) {
      const uint32_t stream = reader_.peek();
      const DeviceSymbol symbol = shared_.tables.ac_symbol(component, stream);
      reader_.skip(symbol.bits());
      k += symbol.zeros();
      if (symbol.value_bits() != 0) {
        const uint32_t slot = shared_.slots[k % 64];
        coefficients_[slot] = dequantize(symbol.value(stream), component, k % 64);
        slots_used_ |= slot;
      } else if (symbol.zeros() != 15) {
        break;
      }
    }
  }

  __device__ void write_block(uint8_t* out, int32_t stride) const {
    transform_block(
        [this](int row, int column) { return coefficients_[slot_of(8 * row + column)]; },
        slots_used_ < slot_of(8), out, stride);
  }

 private:
  __device__ int16_t dequantize(int32_t value, int component, uint32_t k) const {
    return static_cast<int16_t>(value * shared_.tables.quantizer(component, k));
  }

  __device__ void read_dc(int component) {
    const uint32_t stream = reader_.peek();
    const DeviceSymbol symbol = shared_.tables.dc_symbol(component, stream);
    reader_.skip(symbol.bits());
    // Indexing an array of them would put it in local memory.
    const int32_t difference = symbol.value(stream);
    luma_ += component == 0 ? difference : 0;
    blue_ += component == 1 ? difference : 0;
    red_ += component == 2 ? difference : 0;
    const int32_t chroma = component == 1 ? blue_ : red_;
    coefficients_[0] = dequantize(component == 0 ? luma_ : chroma, component, 0);
  }

  const Shared& shared_;
  int16_t* coefficients_;
  DeviceBitReader reader_;
  int32_t luma_;
  int32_t blue_;
  int32_t red_;
  uint32_t slots_used_ = 0;
};

__global__ void __launch_bounds__(kThreads)
    decode_cells(const CellPass* __restrict__ passes, TileMap map) {
  __shared__ Shared shared;
  const Tile tile = find_tile(map);
  const CellPass& pass = passes[tile.task];
  static_assert(kThreads == kSlots.size());
  shared.slots[threadIdx.x] = kSlots[threadIdx.x];
  const int components = pass.components;
  shared.tables.load(pass.packet, components);

  // Threads beyond the last cell stay for the warp's barrier, with no units to decode.
  const uint32_t cell = tile.index * kThreads + threadIdx.x;
  uint32_t row = min(cell, pass.cells - 1);
  const auto* entries = reinterpret_cast<const IndexEntry*>(pass.packet + sizeof(PacketTables));
  CellDecoder decoder(shared, pass, entries[row]);
  const DevicePlanes& planes = pass.planes;
  const int across = planes.across;
  const int down = planes.down;
  const int per_cell = across == 1 ? kCellWidth / 8 : kCellWidth / 16;
  const auto first = static_cast<int>(pass.columns.split(row) * per_cell);
  const int end = cell < pass.cells ? pass.units : 0;
  uint32_t number = pass.first_unit + row * pass.units_per_row + first;
  uint32_t until_restart = pass.restart_interval.divisor() - pass.restart_interval.split(number);

  for (int unit = first; unit < first + per_cell; ++unit, --until_restart) {
    if (unit < end && until_restart == 0) {
      decoder.restart();
      until_restart = pass.restart_interval.divisor();
    }
    for (int block = 0; block < across * down + components - 1; ++block) {
      const int component = max(0, block - across * down + 1);
      if (unit < end) {
        decoder.read_block(component);
      }
      __syncwarp();
      if (unit < end && component < planes.count) {
        const bool is_luma = component == 0;
        const uint32_t y = is_luma ? row * down + block / 2 : row;
        const uint32_t x = is_luma ? unit * across + block % 2 : unit;
        const int32_t stride = is_luma ? planes.luma_stride : planes.chroma_stride;
        decoder.write_block(planes.data[component] + 8 * (y * stride + x), stride);
      }
    }
  }
}

}  // namespace

void launch_pass(GpuContext& gpu, const CellPass* passes, const TileMap& map) {
  launch(gpu, decode_cells, {map.tiles, kThreads}, passes, map);
}

}  // namespace stoker::kernels::jpeg
