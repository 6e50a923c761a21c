#pragma once

#include <Python.h>
#include <stoker/core/function_ref.h>

#include <chrono>
#include <exception>
#include <memory>
#include <optional>

namespace stoker::python {

/// Runs `work` with the GIL released, and rethrows what it throws.
void without_gil(FunctionRef<void()> work);

/// The same, but Ctrl-C ends it at its next `poll_interrupt`.
void interruptibly_without_gil(FunctionRef<void()> work);

/// What `make` returns, made with the GIL released.
template <class Make>
auto made_without_gil(const Make& make) {
  std::optional<decltype(make())> result;
  without_gil([&] { result.emplace(make()); });
  return *std::move(result);
}

/// Calls `try_for` without the GIL until it returns true, and looks for Ctrl-C in between.
void wait_until(FunctionRef<bool(std::chrono::milliseconds patience)> try_for);

/// A new reference to `object` that any thread may drop, with or without the GIL. The object is
/// released by the next `release_dropped_references`.
std::shared_ptr<PyObject> share(PyObject* object);

/// Whether `owner` is an alias of what `share` returned.
bool is_shared_reference(const std::shared_ptr<const void>& owner);

/// Needs the GIL.
void release_dropped_references();

/// A Python exception on its way through the executor.
struct PythonException : std::exception {
  explicit PythonException(PyObject* raised) : object(share(raised)) {}

  std::shared_ptr<PyObject> object;
};

/// Owns the C++ part of a Python object that may hold shared references.
template <class T>
struct DeleteAndRelease {
  void operator()(T* value) const {
    delete value;
    release_dropped_references();
  }
};

template <class T>
using Holder = std::unique_ptr<T, DeleteAndRelease<T>>;

}  // namespace stoker::python
