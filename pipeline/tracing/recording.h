#pragma once

#include <stoker/pipeline/tracing/span.h>

#include <deque>
#include <string>
#include <vector>

namespace stoker {

/// What all the spans of one operator or other subject have in common.
struct Label {
  Activity activity = Activity::Executor;
  std::string name;
  std::string line;

  /// What a timeline shows.
  std::string title() const;
};

Label label_of(const Subject& subject);

/// What one thread has recorded.
struct Track {
  /// Sums over a label's spans, which go on after a cut.
  struct Total {
    Label label;
    int64_t count = 0;
    int64_t duration = 0;
    int64_t self = 0;
    /// The self time of those in which the thread slept.
    int64_t blocked = 0;
    int64_t elements = 0;
  };

  struct Event {
    /// Its place in `totals`.
    int total = 0;
    int sample = 0;
    int worker = 0;
    int64_t batch = 0;
    int64_t index = 0;
    int64_t elements = 0;
    int64_t start = 0;
    int64_t duration = 0;
    int64_t self = 0;
    SourceInfo source;
  };

  int thread_id = 0;
  std::string thread_name;
  std::vector<Total> totals;
  /// In the order in which they ended.
  std::deque<Event> events;
};

/// All that a recording has gathered.
struct Recorded {
  int64_t start = 0;
  int64_t end = 0;
  std::vector<Track> tracks;
  /// How many spans are missing from the tracks' events, and when the first of them ended.
  int64_t dropped = 0;
  int64_t cut_at = 0;
};

/// Gathers the spans of all threads, in bounded memory, from its construction until `stop`. A span
/// counts only if it lies wholly in between. In a forked child it must be leaked.
class Recording {
 public:
  /// Throws `ArgumentError` if another is under way.
  explicit Recording(int64_t max_events);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording() { stop_listening(); }

  /// Call it once.
  Recorded stop();

  /// Gives a span to the recording that was among `listeners` when it began, if that goes on.
  static void add(uint64_t listeners, const Subject& subject, const Timing& timing,
                  SourceInfo source) noexcept;

 private:
  class Allowance;
  class OpenTrack;
  struct Current;

  /// Null if that recording is over, or has no room for another thread.
  static std::shared_ptr<OpenTrack> track_of_this_thread(uint64_t number);
  void stop_listening();

  const int64_t start_ = trace_clock();
  /// Shared with the tracks, which a thread may hold for a moment longer.
  const std::shared_ptr<Allowance> allowance_;
  std::vector<std::shared_ptr<OpenTrack>> tracks_;
};

}  // namespace stoker
