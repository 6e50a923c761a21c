#include <stoker/pipeline/tracing/recording.h>
#include <stoker/pipeline/tracing/span.h>
#include <stoker/scratchpad/gpu/nvtx.h>

#include <sys/resource.h>

#include <chrono>
#include <utility>

namespace stoker {
namespace {

thread_local Span* innermost_span = nullptr;

int64_t sleeps_so_far(Activity activity) {
  if (activity != Activity::Reader) {
    return 0;
  }
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

bool wants_nvtx(uint64_t listeners) { return (listeners & Listeners::kNvtx) != 0; }

/// Empty if there is no memory for it.
std::string nvtx_text(const Subject& subject) noexcept {
  try {
    const Label label = label_of(subject);
    if (subject.activity == Activity::Batch) {
      return concat(label.name, ' ', subject.batch);
    }
    return label.line.empty() ? label.title() : concat(label.title(), " (", label.line, ")");
  } catch (...) {
    return {};
  }
}

}  // namespace

std::atomic<uint64_t> Listeners::now{0};

void Listeners::look_for_profiler() {
  if (nvtx::has_listener()) {
    now |= kNvtx;
  }
}

int64_t trace_clock() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

const Subject* Span::innermost() {
  const Span* const span = innermost_span;
  return span != nullptr && span->state_ ? &span->state_->subject : nullptr;
}

void Span::open(const Subject& subject) noexcept {
  State& state = state_.emplace(State{subject, Listeners::now});
  state.outer = std::exchange(innermost_span, this);
  if (wants_nvtx(state.listeners)) {
    nvtx::push(nvtx_text(subject).c_str());
  }
  state.sleeps_before = sleeps_so_far(subject.activity);
  state.timing.start = trace_clock();
}

void Span::close() noexcept {
  if (!state_) {
    return;
  }
  auto& [subject, listeners, outer, sleeps_before, timing, source] = *state_;
  timing.duration = trace_clock() - timing.start;
  timing.has_blocked = sleeps_so_far(subject.activity) != sleeps_before;
  timing.self += timing.duration;
  innermost_span = outer;
  if (outer != nullptr && outer->state_) {
    outer->state_->timing.self -= timing.duration;
  }
  if (wants_nvtx(listeners)) {
    nvtx::pop();
  }
  Recording::add(listeners, subject, timing, std::move(source));
}

void Interval::open(const Subject& subject, const SourceInfo& source) noexcept {
  end();
  subject_ = subject;
  source_ = source;
  listeners_ = Listeners::now;
  if (wants_nvtx(listeners_)) {
    nvtx_range_ = nvtx::start(nvtx_text(subject).c_str());
  }
  start_ = trace_clock();
}

void Interval::close() noexcept {
  const int64_t duration = trace_clock() - start_;
  if (wants_nvtx(listeners_)) {
    nvtx::end(nvtx_range_);
  }
  Recording::add(std::exchange(listeners_, 0), subject_, {start_, duration, duration},
                 std::move(source_));
}

void record_since(int64_t start, const Subject& subject) noexcept {
  const int64_t duration = trace_clock() - start;
  Recording::add(Listeners::now, subject, {start, duration, duration}, nullptr);
}

}  // namespace stoker
