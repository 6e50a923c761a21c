#pragma once

#include <deque>

#include "emulator/runtime/byte_set.h"
#include "emulator/runtime/memory.h"
#include "emulator/runtime/operation.h"

namespace stoker::emulator {

/// The bytes that one operation used.
class Footprint {
 public:
  /// One that is not needed stays empty, which saves time.
  explicit Footprint(bool is_needed) : is_needed_(is_needed) {}

  void add(ByteRange range, bool is_write) {
    if (is_needed_) {
      (is_write ? writes_ : reads_).add(range);
    }
  }

 private:
  friend class RaceDetector;

  bool is_needed_;
  ByteSet reads_;
  ByteSet writes_;
};

/// Finds operations that nothing orders, and of which one writes a byte that the other uses.
///
/// An operation runs only when the host waits for it, so it comes before all that are queued after
/// it has run. That stands for the host's clock, which all of its threads share.
class RaceDetector {
 public:
  /// An operation that has run, but that `operation` does not wait for. Null if there is none.
  const Operation* find_unordered(const Operation& operation) const;

  /// Throws a `Fault` if `operation` races with one that was recorded. Otherwise records it.
  /// `newest` is the last operation that was queued so far.
  void record(const Operation& operation, Footprint footprint, OperationId newest,
              const Memory& memory);

  /// Drops the records that matter only to operations before `oldest`.
  void forget_before(OperationId oldest);

 private:
  struct Record {
    Operation operation;
    Footprint footprint;
    OperationId newest_when_run;

    bool comes_before(const Operation& other) const {
      return newest_when_run < other.id || operation.is_covered_by(other.after);
    }
  };

  std::deque<Record> records_;
};

/// Such as "an upload of 64 bytes on stream 0x3".
std::string describe(const Operation& operation);

}  // namespace stoker::emulator
