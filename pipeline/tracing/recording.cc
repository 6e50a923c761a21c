#include <stoker/core/process.h>
#include <stoker/pipeline/node.h>
#include <stoker/pipeline/tracing/recording.h>

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>

namespace stoker {
namespace {

// A program that builds pipelines without end has ever new threads and operators.
constexpr int64_t kMostThreads = 8192;
constexpr int64_t kMostLabels = 1 << 17;
// For sources. Each sample has several events, which share one.
constexpr int64_t kTextBytesPerEvent = 32;
constexpr int64_t kLeastTextBytes = 1 << 20;

std::atomic<uint64_t> recordings_begun{0};

uint64_t recording_in(uint64_t listeners) { return listeners / 2; }

void stop_recording_spans() { Listeners::now &= Listeners::kNvtx; }

/// Takes `amount` from what is left, and returns whether there was that much.
bool spend(std::atomic<int64_t>& left, int64_t amount = 1) {
  return left.load(std::memory_order_relaxed) >= amount &&
         left.fetch_sub(amount, std::memory_order_relaxed) >= amount;
}

std::string name_of_this_thread() {
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return name.data();
}

}  // namespace

Label label_of(const Subject& subject) {
  if (const Node* const node = subject.node) {
    const std::string& name = node->schema->name;
    return {subject.activity, name.substr(name.starts_with('_') ? 1 : 0), node->origin};
  }
  if (subject.stage != Subject::kNone) {
    return {subject.activity, concat(subject.name, ' ', subject.stage)};
  }
  const size_t opening = subject.name.find(" (");
  if (opening == std::string_view::npos || !subject.name.ends_with(')')) {
    return {subject.activity, std::string(subject.name)};
  }
  const std::string_view line = subject.name.substr(opening + 2);
  return {subject.activity, std::string(subject.name.substr(0, opening)),
          std::string(line.substr(0, line.size() - 1))};
}

std::string Label::title() const {
  const bool is_awaited = activity == Activity::PythonWait || activity == Activity::WorkerWait;
  return is_awaited ? "wait for " + name : name;
}

/// What the threads of one recording may still store.
class Recording::Allowance {
 public:
  Allowance(int64_t its_start, int64_t max_events)
      : start(its_start),
        events(max_events),
        text_bytes(kLeastTextBytes + kTextBytesPerEvent * max_events) {}

  /// Once one event is missing all later ones are, so that a trace has no unmarked holes.
  void drop() {
    if (dropped.fetch_add(1, std::memory_order_relaxed) == 0) {
      events = 0;
      cut_at = trace_clock();
    }
  }

  const int64_t start;
  std::atomic<int64_t> events;
  std::atomic<int64_t> text_bytes;
  std::atomic<int64_t> labels{kMostLabels};
  std::atomic<int64_t> dropped{0};
  std::atomic<int64_t> cut_at{0};
};

/// Only its own thread and `stop` take its lock.
class Recording::OpenTrack {
 public:
  explicit OpenTrack(std::shared_ptr<Allowance> allowance)
      : allowance_(std::move(allowance)),
        track_{static_cast<int>(syscall(SYS_gettid)), name_of_this_thread()} {}

  void add(const Subject& subject, const Timing& timing, SourceInfo source) {
    const std::lock_guard lock(mutex_);
    try {
      if (is_taken_ || timing.start < allowance_->start ||
          store(subject, timing, std::move(source))) {
        return;
      }
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it is counted below.
    }
    allowance_->drop();
  }

  Track take() {
    const std::lock_guard lock(mutex_);
    is_taken_ = true;
    return std::move(track_);
  }

 private:
  using Key = std::tuple<uint64_t, Activity, int>;

  static Key key_of(const Subject& subject) {
    const std::hash<std::string_view> hash;
    return {subject.node != nullptr ? subject.node->serial : hash(subject.name), subject.activity,
            subject.stage};
  }

  bool store(const Subject& subject, const Timing& timing, SourceInfo source) {
    const Key key = key_of(subject);
    auto place = places_.find(key);
    if (place == places_.end()) {
      if (!spend(allowance_->labels)) {
        return false;
      }
      track_.totals.push_back({label_of(subject)});
      place = places_.emplace(key, track_.totals.size() - 1).first;
    }
    Track::Total& total = track_.totals[place->second];
    total.count += 1;
    total.duration += timing.duration;
    total.self += timing.self;
    total.blocked += timing.has_blocked ? timing.self : 0;
    total.elements += std::max<int64_t>(subject.elements, 0);

    if (!spend(allowance_->events) || !pay_for(source)) {
      return false;
    }
    track_.events.push_back({place->second, subject.sample, subject.worker, subject.batch,
                             subject.index, subject.elements, timing.start, timing.duration,
                             timing.self, std::move(source)});
    return true;
  }

  bool pay_for(const SourceInfo& source) {
    return !source || std::exchange(last_source_, source.get()) == source.get() ||
           spend(allowance_->text_bytes, std::ssize(*source));
  }

  const std::shared_ptr<Allowance> allowance_;
  std::mutex mutex_;
  Track track_;
  std::map<Key, int> places_;
  /// An event keeps it alive.
  const std::string* last_source_ = nullptr;
  bool is_taken_ = false;
};

/// The process's recording. The lock also guards its `tracks_`.
struct Recording::Current {
  std::mutex mutex;
  Recording* recording = nullptr;
};

Recording::Recording(int64_t max_events)
    : allowance_(std::make_shared<Allowance>(start_, max_events)) {
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, stop_recording_spans);
  auto& current = per_process<Current>();
  const std::lock_guard lock(current.mutex);
  require(current.recording == nullptr, "another trace is being recorded; end that one first");
  current.recording = this;
  Listeners::now |= 2 * ++recordings_begun;
}

Recorded Recording::stop() {
  stop_listening();
  Recorded recorded{.start = start_};
  for (const std::shared_ptr<OpenTrack>& track : std::exchange(tracks_, {})) {
    recorded.tracks.push_back(track->take());
  }
  recorded.end = trace_clock();
  recorded.dropped = allowance_->dropped;
  recorded.cut_at = allowance_->cut_at;
  return recorded;
}

void Recording::add(uint64_t listeners, const Subject& subject, const Timing& timing,
                    SourceInfo source) noexcept {
  const uint64_t number = recording_in(listeners);
  if (number == 0 || number != recording_in(Listeners::now)) {
    return;
  }
  if (const std::shared_ptr<OpenTrack> track = track_of_this_thread(number)) {
    track->add(subject, timing, std::move(source));
  }
}

std::shared_ptr<Recording::OpenTrack> Recording::track_of_this_thread(uint64_t number) {
  thread_local uint64_t joined = 0;
  thread_local std::weak_ptr<OpenTrack> own;
  if (joined == number) {
    return own.lock();
  }
  auto& current = per_process<Current>();
  const std::lock_guard lock(current.mutex);
  if (number != recording_in(Listeners::now)) {
    return nullptr;
  }
  Recording& recording = *current.recording;
  try {
    if (std::ssize(recording.tracks_) < kMostThreads) {
      own = recording.tracks_.emplace_back(std::make_shared<OpenTrack>(recording.allowance_));
      joined = number;
      return own.lock();
    }
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it is counted below.
  }
  recording.allowance_->drop();
  return nullptr;
}

void Recording::stop_listening() {
  auto& current = per_process<Current>();
  const std::lock_guard lock(current.mutex);
  if (current.recording == this) {
    current.recording = nullptr;
    stop_recording_spans();
  }
}

}  // namespace stoker
