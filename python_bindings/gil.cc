#include "gil.h"

#include <pybind11/pybind11.h>
#include <stoker/core/interrupt.h>
#include <unistd.h>

#include <atomic>
#include <utility>

namespace stoker::python {
namespace {

struct Reference {
  PyObject* object;
  Reference* next = nullptr;
};

// Lock-free, so that a fork cannot leave it locked.
std::atomic<Reference*> dropped{nullptr};

struct DropLater {
  void operator()(PyObject* /*object*/) const {
    while (!dropped.compare_exchange_weak(reference->next, reference)) {
    }
  }

  Reference* reference;
};

void reacquire_gil(PyThreadState* state) {
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    // Before 3.14, Python unwinds a daemon thread that asks for the GIL during shutdown. That would
    // run destructors which need the GIL, so the thread waits for the process to end instead.
    while (true) {
      pause();
    }
  }
}

}  // namespace

void without_gil(FunctionRef<void()> work) {
  PyThreadState* const state = PyEval_SaveThread();
  std::exception_ptr error;
  try {
    work();
  } catch (...) {
    error = std::current_exception();
  }
  reacquire_gil(state);
  release_dropped_references();
  if (error) {
    std::rethrow_exception(error);
  }
}

void interruptibly_without_gil(FunctionRef<void()> work) {
  PyThreadState* const state = PyThreadState_Get();
  bool is_interrupted = false;
  const auto check = [&] {
    if (!is_interrupted) {
      reacquire_gil(state);
      is_interrupted = PyErr_CheckSignals() != 0;
      PyEval_SaveThread();
    }
    if (is_interrupted) {
      throw std::exception();
    }
  };
  try {
    const InterruptScope scope(check);
    without_gil(work);
  } catch (...) {
    if (!is_interrupted) {
      throw;
    }
  }
  if (is_interrupted) {
    throw pybind11::error_already_set();
  }
}

void wait_until(FunctionRef<bool(std::chrono::milliseconds patience)> try_for) {
  constexpr std::chrono::milliseconds kSignalInterval{50};
  while (!made_without_gil([&] { return try_for(kSignalInterval); })) {
    if (PyErr_CheckSignals() != 0) {
      throw pybind11::error_already_set();
    }
  }
}

std::shared_ptr<PyObject> share(PyObject* object) {
  return {object, DropLater{new Reference{Py_NewRef(object)}}};
}

bool is_shared_reference(const std::shared_ptr<const void>& owner) {
  return std::get_deleter<DropLater>(owner) != nullptr;
}

void release_dropped_references() {
  if (dropped.load(std::memory_order_relaxed) == nullptr) {
    return;
  }
  for (Reference* next = dropped.exchange(nullptr); next != nullptr;) {
    const std::unique_ptr<Reference> reference(std::exchange(next, next->next));
    Py_DECREF(reference->object);
  }
}

}  // namespace stoker::python
