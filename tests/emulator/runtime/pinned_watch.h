#pragma once

#include <map>
#include <vector>

#include "emulator/runtime/memory.h"

namespace stoker::emulator {

/// Catches the host at pinned bytes that it has lent to a queued copy. A source is compared with a
/// snapshot. A destination is made to trap, which works only for the pages that it has to itself.
class PinnedWatch {
 public:
  /// Identifies the loan of a source. Zero is none.
  using Ticket = uint64_t;

  Ticket lend_source(ByteRange range);

  /// The loan lasts until a device is admitted to the range.
  void lend_destination(ByteRange range, const Allocation& allocation);

  /// Ends a loan as its copy runs. Throws a `Fault` if the host has changed the source.
  void take_back(Ticket ticket, const Memory& memory);

  /// Stops watching for what a device is about to do to `range`.
  void admit(ByteRange range, bool is_write);

 private:
  struct Source {
    ByteRange range;
    std::vector<std::byte> snapshot;
  };

  std::map<Ticket, Source> sources_;
  std::vector<ByteRange> trapping_pages_;
  Ticket last_ticket_ = 0;
};

}  // namespace stoker::emulator
