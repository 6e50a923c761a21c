#pragma once

#include <stoker/kernels/jpeg/scan.h>
#include <stoker/scratchpad/scratchpad.h>

namespace stoker::kernels::jpeg {

/// The state of a sequential decoder at the start of a cell. Stored indexes have this layout.
struct IndexEntry {
  std::array<uint16_t, 2> position_halves;
  std::array<int16_t, 3> predictors;  ///< Each component's last DC coefficient.

  /// In bits from the start of the file. It is never in a stuffed zero, nor before a restart
  /// marker.
  uint32_t position() const { return position_halves[0] | uint32_t{position_halves[1]} << 16; }
  void set_position(uint32_t bits) {
    position_halves = {static_cast<uint16_t>(bits), static_cast<uint16_t>(bits >> 16)};
  }

  bool operator==(const IndexEntry&) const = default;
};

/// An entry for each cell, row by row.
using Index = std::span<const IndexEntry>;

/// Reads all the coded data, without making pixels, and fills `index`, which has the size
/// `scan.cell_count()`. Returns false if the data is cut short, damaged or at all irregular.
bool build_index(Scratchpad& scratch, const Scan& scan, std::span<IndexEntry> index);

}  // namespace stoker::kernels::jpeg
