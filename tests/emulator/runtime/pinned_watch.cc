#include "emulator/runtime/pinned_watch.h"

#include <cstring>

#include "emulator/runtime/pages.h"

namespace stoker::emulator {

PinnedWatch::Ticket PinnedWatch::lend_source(ByteRange range) {
  const auto overlaps = [&](ByteRange pages) { return pages.overlaps(range); };
  if (std::ranges::any_of(trapping_pages_, overlaps)) {
    return 0;
  }
  sources_[++last_ticket_] = {range, {to_pointer(range.begin), to_pointer(range.end)}};
  return last_ticket_;
}

void PinnedWatch::lend_destination(ByteRange range, const Allocation& allocation) {
  const bool is_last = range.end == allocation.range.end;
  const ByteRange pages{round_up_to_page(range.begin),
                        is_last ? round_up_to_page(range.end) : round_down_to_page(range.end)};
  if (pages.empty()) {
    return;
  }
  set_accessible(pages, false);
  trapping_pages_.push_back(pages);
}

void PinnedWatch::take_back(Ticket ticket, const Memory& memory) {
  const auto loan = sources_.extract(ticket);
  if (loan.empty()) {
    return;
  }
  const auto& [range, snapshot] = loan.mapped();
  const std::byte* now = to_pointer(range.begin);
  if (std::memcmp(now, snapshot.data(), snapshot.size()) == 0) {
    return;
  }
  const std::byte* changed = std::mismatch(snapshot.begin(), snapshot.end(), now).second;
  throw Fault("The host changed the pinned source of a copy before waiting for it: " +
              memory.describe(address_of(changed)));
}

void PinnedWatch::admit(ByteRange range, bool is_write) {
  std::erase_if(trapping_pages_, [&](ByteRange pages) {
    if (!pages.overlaps(range)) {
      return false;
    }
    set_accessible(pages, true);
    return true;
  });
  if (is_write) {
    std::erase_if(sources_, [&](const auto& loan) { return loan.second.range.overlaps(range); });
  }
}

}  // namespace stoker::emulator
