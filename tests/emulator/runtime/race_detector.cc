#include "emulator/runtime/race_detector.h"

#include "emulator/runtime/errors.h"

namespace stoker::emulator {
namespace {

/// One way in which an operation used memory.
struct Use {
  const Operation& operation;
  const char* verb;
  ByteSet& bytes;
};

void check_apart(const Use& one, const Use& other, const Memory& memory) {
  const std::optional<ByteRange> overlap = one.bytes.first_overlap(other.bytes);
  if (!overlap) {
    return;
  }
  const auto& [first, second] = std::minmax(
      one, other, [](const Use& a, const Use& b) { return a.operation.id < b.operation.id; });
  throw Fault(std::string("Missing stream ordering (") + second.verb + " after " + first.verb +
              "): " + describe(second.operation) + " does not wait for " +
              describe(first.operation) + ". Both use " + std::to_string(overlap->size()) +
              " bytes at " + memory.describe(overlap->begin));
}

}  // namespace

const Operation* RaceDetector::find_unordered(const Operation& operation) const {
  for (const Record& record : records_) {
    if (!record.comes_before(operation)) {
      return &record.operation;
    }
  }
  return nullptr;
}

void RaceDetector::record(const Operation& operation, Footprint footprint, OperationId newest,
                          const Memory& memory) {
  if (!footprint.is_needed_) {
    return;
  }
  const Use reads{operation, "read", footprint.reads_};
  const Use writes{operation, "write", footprint.writes_};
  for (Record& record : records_) {
    if (record.comes_before(operation)) {
      continue;
    }
    const Use other_reads{record.operation, "read", record.footprint.reads_};
    const Use other_writes{record.operation, "write", record.footprint.writes_};
    check_apart(reads, other_writes, memory);
    check_apart(writes, other_reads, memory);
    check_apart(writes, other_writes, memory);
  }
  records_.push_back({operation, std::move(footprint), newest});
}

void RaceDetector::forget_before(OperationId oldest) {
  while (!records_.empty() && records_.front().newest_when_run < oldest) {
    records_.pop_front();
  }
}

std::string describe(const Operation& operation) {
  return operation.name + " on stream " + hex(operation.stream);
}

}  // namespace stoker::emulator
