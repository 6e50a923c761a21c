#include "emulator/runtime/byte_set.h"

namespace stoker::emulator {

void ByteSet::add(ByteRange range) {
  if (!ranges_.empty() && ranges_.back().end == range.begin) {
    ranges_.back().end = range.end;
    return;
  }
  ranges_.push_back(range);
  // The scattered accesses of a kernel mostly join up, so this keeps the set small.
  if (ranges_.size() > 2 * sorted_ + 1024) {
    sort_and_merge();
  }
}

std::optional<ByteRange> ByteSet::first_overlap(ByteSet& other) {
  sort_and_merge();
  other.sort_and_merge();
  auto ours = ranges_.begin();
  auto theirs = other.ranges_.begin();
  while (ours != ranges_.end() && theirs != other.ranges_.end()) {
    if (ours->overlaps(*theirs)) {
      return ours->intersection(*theirs);
    }
    ++(ours->end < theirs->end ? ours : theirs);
  }
  return std::nullopt;
}

void ByteSet::sort_and_merge() {
  if (sorted_ == ranges_.size()) {
    return;
  }
  std::ranges::sort(ranges_, {}, &ByteRange::begin);
  sorted_ = 0;
  for (const ByteRange range : ranges_) {
    if (sorted_ > 0 && range.begin <= ranges_[sorted_ - 1].end) {
      ranges_[sorted_ - 1].end = std::max(ranges_[sorted_ - 1].end, range.end);
    } else {
      ranges_[sorted_++] = range;
    }
  }
  ranges_.resize(sorted_);
}

}  // namespace stoker::emulator
