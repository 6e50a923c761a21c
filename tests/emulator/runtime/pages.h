#pragma once

#include "emulator/runtime/byte_set.h"

// Virtual memory. Ranges are whole pages, and cost nothing until they are written.

namespace stoker::emulator {

uint64_t round_down_to_page(uint64_t value);
uint64_t round_up_to_page(uint64_t value);

/// New addresses for at least `size` bytes. Any access traps.
ByteRange reserve_pages(uint64_t size);

/// Makes reserved pages usable, and full of zeros.
void map_zeros(ByteRange pages);

/// Makes reserved pages usable, and full of 0xFF: a NaN, or -1, in every type.
void map_poison(ByteRange pages);

/// Keeps the contents, and makes any access trap or not.
void set_accessible(ByteRange pages, bool is_accessible);

/// Drops the contents, and leaves the pages reserved.
void discard_pages(ByteRange pages);

/// Gives the addresses back to the system.
void release_pages(ByteRange pages);

}  // namespace stoker::emulator
