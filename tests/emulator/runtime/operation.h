#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>

namespace stoker::emulator {

using StreamId = uint64_t;
/// Operations are numbered from 1, in the order in which they are queued.
using OperationId = uint64_t;

/// A vector clock: for each stream, the last of its operations that comes before some point.
using Clock = std::map<StreamId, OperationId>;

inline void join(Clock& clock, const Clock& other) {
  for (const auto& [stream, operation] : other) {
    clock[stream] = std::max(clock[stream], operation);
  }
}

/// A launch, a copy, a memset or a host function, on a stream.
struct Operation {
  OperationId id = 0;
  StreamId stream = 0;
  /// Such as "an upload of 64 bytes".
  std::string name;
  /// What it waits for. That leaves out whatever had finished when it was queued.
  Clock after;

  bool is_covered_by(const Clock& clock) const {
    const auto entry = clock.find(stream);
    return entry != clock.end() && entry->second >= id;
  }
};

}  // namespace stoker::emulator
