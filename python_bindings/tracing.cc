#include <stoker/pipeline/tracing/session.h>

#include <pthread.h>

#include "bindings.h"
#include "gil.h"

namespace stoker::python {
namespace {

constexpr size_t kLongestThreadName = 15;

/// The time that a thread spends in the user's code, or waits for workers to run it.
class PythonSpan {
 public:
  PythonSpan(std::string label, bool awaits_workers) : label_(std::move(label)) {
    interval_.begin(
        {.activity = awaits_workers ? Activity::WorkerWait : Activity::Python, .name = label_});
  }

  void end() { interval_.end(); }

 private:
  const std::string label_;
  Interval interval_;
};

std::unique_ptr<TraceSession> start_trace(const std::optional<std::string>& file,
                                          int64_t max_events) {
  return std::make_unique<TraceSession>(file, max_events);
}

/// The seconds that it ran for, and each thread's totals.
py::tuple finish_trace(TraceSession& session) {
  Recorded recorded;
  interruptibly_without_gil([&] { recorded = session.finish(); });
  const auto seconds = [](int64_t nanoseconds) { return 1e-9 * static_cast<double>(nanoseconds); };
  py::list totals;
  for (const Track& track : recorded.tracks) {
    for (const auto& [label, count, duration, self, blocked, elements] : track.totals) {
      totals.append(py::make_tuple(to_string(label.activity), decode(label.name),
                                   decode(label.line), count, seconds(duration), seconds(self),
                                   seconds(blocked), elements));
    }
  }
  return py::make_tuple(seconds(recorded.end - recorded.start), totals);
}

}  // namespace

void bind_tracing(py::module_& module) {
  py::class_<TraceSession>(module, "TraceSession")
      .def(py::init(&start_trace))
      .def("finish", finish_trace);
  py::class_<PythonSpan>(module, "PythonSpan")
      .def(py::init<std::string, bool>())
      .def("end", &PythonSpan::end);
  module.def("is_traced", is_traced);
  module.def("name_thread", [](const std::string& name) {
    pthread_setname_np(pthread_self(), name.substr(0, kLongestThreadName).c_str());
  });
}

}  // namespace stoker::python
