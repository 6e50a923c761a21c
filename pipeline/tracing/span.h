#pragma once

#include <stoker/pipeline/tensor.h>
#include <stoker/pipeline/tracing/subject.h>

#include <atomic>
#include <optional>

// Spans go to the trace that is being recorded, and to NVTX. With neither, each costs one branch.

namespace stoker {

/// Who listens to spans.
struct Listeners {
  static constexpr uint64_t kNvtx = 1;

  /// `kNvtx`, plus twice the number of the recording that is under way.
  static std::atomic<uint64_t> now;

  /// Lets a profiler that uses NVTX listen from now on, if the process has one.
  static void look_for_profiler();
};

inline bool is_traced() { return Listeners::now.load(std::memory_order_relaxed) != 0; }

/// Nanoseconds of `std::chrono::steady_clock`, which all processes of a machine share.
int64_t trace_clock();

/// One measured stretch of time, in nanoseconds.
struct Timing {
  int64_t start = 0;
  int64_t duration = 0;
  /// Without the spans inside it.
  int64_t self = 0;
  /// Whether the thread slept, as for a disk. Only a reader's spans ask, which takes system calls.
  bool has_blocked = false;
};

/// The rest of a scope, on one thread. Spans nest.
class Span {
 public:
  explicit Span(const Subject& subject) {
    if (is_traced()) [[unlikely]] {
      open(subject);
    }
  }
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;
  ~Span() {
    if (state_) [[unlikely]] {
      close();
    }
  }

  /// Names the sample's file or record, and says how large its first output is.
  void describe(const SourceInfo& source, int64_t elements = Subject::kNone) {
    if (state_) {
      state_->source = source;
      state_->subject.elements = elements;
    }
  }

  /// Of this thread's innermost span, or null.
  static const Subject* innermost();

 private:
  struct State {
    Subject subject;
    uint64_t listeners = 0;
    Span* outer = nullptr;
    int64_t sleeps_before = 0;
    Timing timing;
    SourceInfo source;
  };

  void open(const Subject& subject) noexcept;
  void close() noexcept;

  std::optional<State> state_;
};

/// A stretch of time that is no scope, and may end on another thread. It counts as all self time.
class Interval {
 public:
  Interval() = default;
  Interval(const Interval&) = delete;
  Interval& operator=(const Interval&) = delete;
  ~Interval() { end(); }

  void begin(const Subject& subject, const SourceInfo& source = nullptr) {
    if (is_traced()) [[unlikely]] {
      open(subject, source);
    }
  }
  /// Does nothing unless it has begun.
  void end() {
    if (listeners_ != 0) [[unlikely]] {
      close();
    }
  }

 private:
  void open(const Subject& subject, const SourceInfo& source) noexcept;
  void close() noexcept;

  Subject subject_;
  SourceInfo source_;
  uint64_t listeners_ = 0;
  int64_t start_ = 0;
  uint64_t nvtx_range_ = 0;
};

/// Adds to the trace what began at `start` and has just ended. NVTX takes nothing after the fact.
void record_since(int64_t start, const Subject& subject) noexcept;

}  // namespace stoker
