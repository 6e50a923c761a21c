#pragma once

#include <stoker/kernels/jpeg/idct.h>
#include <stoker/kernels/jpeg/scan.h>
#include <stoker/kernels/jpeg/unstuff.h>

namespace stoker::kernels::jpeg {

/// Where a cell's coefficients hold a block: each component's rows of blocks follow each other.
constexpr int first_slot(const Sampling& sampling, int component) {
  return component == 0 ? 0 : 8 * sampling.down + (component - 1) * sampling.units_per_cell();
}

/// Decodes the Huffman codes of several cells at once. Each symbol must wait for the one before it,
/// so one stream would leave most of a core idle. There is no branch for a symbol either: the end
/// of a block is as hard to predict as a coin.
///
/// Whatever the bytes are, nothing outside this object is read or written.
struct alignas(64) Lanes {
  static constexpr int kCount = 4;
  static constexpr int kLookupBits = 10;
  static constexpr int kTableSize = 1 << kLookupBits;
  /// The most that a cell can take in a file, with every byte stuffed.
  static constexpr size_t kMaxCellBytes = 2 * (kMaxCellBlocks * 64 * kMaxSymbolBits / 8 + 2);

  /// A lane's *cursor* is the last coefficient that it wrote: 64 for each block of the cell, plus
  /// the number within the block. It starts at the end of an imaginary block before the first.
  static constexpr uint32_t cursor_before(int block) { return block * 64 + 63; }
  /// Set in the cursor by a code that is too long for a lookup. The lane then treads water.
  static constexpr uint32_t kParked = 2048;

  struct Lane {
    /// In groups, as `inverse_transform` takes them. DC coefficients are still differences. After
    /// them comes a place for what a parked lane writes.
    alignas(64) std::array<int16_t, kMaxCellBlocks * 64 + 1> coefficients;
    const uint8_t* next;  ///< What `stream` was loaded from.
    uint64_t stream;      ///< Its lowest set bit marks how far it has been shifted since.
    uint32_t cursor;
    uint32_t end;
    std::array<uint8_t, kMaxCellBytes + 2 * kUnstuffSlack> bytes;
  };

  /// Makes the tables, and leaves each lane idle with all coefficients zero.
  void prepare(const Scan& scan);

  /// Has a lane decode the blocks from `first` to `end` of a cell, from bit `bit` of its `bytes`.
  void start(int lane, int bit, int first, int end);
  void set_idle(int lane);

  /// Runs until a lane is done, and returns it. One must be busy. Returns -1 on an invalid code.
  int run();

  /// Where `coefficients` hold the DC coefficient of a block of the cell.
  int dc_place(int block) const { return places[cursor_before(block) + 1]; }

  // What a lookup gives. The first table parks, and each component has one for DC and one for AC.
  // Separate arrays keep them in the first-level cache, with no padding and no bits to extract.
  static constexpr int kEntries = 7 * kTableSize;
  std::array<uint8_t, kEntries> lengths;   ///< Of the code and the value together.
  std::array<uint8_t, kEntries> advances;  ///< Added to the cursor.
  std::array<uint16_t, kEntries> masks;    ///< Then set in it: 63 ends a block.
  std::array<uint16_t, kEntries>
      biases;  ///< The code and the value, less this, is the coefficient.

  // For each cursor: where the next symbol's table starts, and the coefficient's place.
  std::array<uint16_t, 2 * kParked> tables;
  std::array<uint16_t, 2 * kParked> places;

  std::array<HuffmanCode, 7> codes;
  std::array<Lane, kCount> lanes;
};

}  // namespace stoker::kernels::jpeg
