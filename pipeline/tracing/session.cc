#include <stoker/core/warning.h>
#include <stoker/pipeline/trace.h>
#include <stoker/pipeline/tracing/session.h>

#include <utility>

namespace stoker {
namespace {

constexpr int64_t kMostEvents = 1'000'000'000;

}  // namespace

TraceSession::TraceSession(const std::optional<std::filesystem::path>& file, int64_t max_events) {
  if (file) {
    require(max_events >= 1 && max_events <= kMostEvents, "'max_events' must be from 1 to ",
            kMostEvents, ", but is ", max_events);
    file_.emplace(*file);
  }
  recording_ = std::make_unique<Recording>(file ? max_events : 0);
}

TraceSession::~TraceSession() {
  if (process_.is_inherited()) {
    // Its parent's threads may have been in the middle of changing it.
    [[maybe_unused]] const Recording* const leaked = recording_.release();
  }
}

Recorded TraceSession::finish() {
  if (!recording_ || process_.is_inherited()) {
    return {};
  }
  Recorded recorded = std::exchange(recording_, nullptr)->stop();
  if (!file_) {
    return recorded;
  }
  file_->write(recorded);
  if (recorded.dropped > 0) {
    warn({concat("the trace \"", file_->path().native(), "\" was cut, and lacks its last ",
                 recorded.dropped, " events; trace fewer batches, or raise 'max_events'")});
  }
  return recorded;
}

Trace::Trace(const std::filesystem::path& file, int64_t max_events)
    : session_(std::make_unique<TraceSession>(file, max_events)) {}

Trace::~Trace() {
  try {
    finish();
  } catch (const std::exception& error) {
    warn({error.what()});
  }
}

void Trace::finish() { session_->finish(); }

}  // namespace stoker
