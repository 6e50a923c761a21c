#include <stoker/core/warning.h>
#include <stoker/pipeline/executor/feed_queue.h>

#include <mutex>

#include "bindings.h"
#include "gil.h"

namespace stoker::python {
namespace {

void raise_as(const char* class_name, const Error& error) {
  const py::object type = py::module_::import("stoker._errors").attr(class_name);
  PyErr_SetObject(type.ptr(), decode(error.what()).ptr());
}

void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const PythonException& error) {
    PyErr_SetObject(PyExceptionInstance_Class(error.object.get()), error.object.get());
  } catch (const EndOfData&) {
    PyErr_SetNone(PyExc_StopIteration);
  } catch (const ArgumentError& error) {
    raise_as("ArgumentError", error);
  } catch (const DataError& error) {
    raise_as("DataError", error);
  } catch (const OutOfMemoryError& error) {
    raise_as("OutOfMemoryError", error);
  } catch (const GpuError& error) {
    raise_as("GpuError", error);
  } catch (const Error& error) {
    raise_as("Error", error);
  }
}

/// Warnings wait here for a Python thread, since the thread that gives one must not touch Python.
class PendingWarnings {
 public:
  void add(const Warning& warning) {
    const std::lock_guard lock(mutex_);
    warnings_.push_back(warning);
  }

  py::list take() {
    std::unique_lock lock(mutex_);
    const std::vector<Warning> taken = std::exchange(warnings_, {});
    lock.unlock();
    py::list messages;
    for (const Warning& warning : taken) {
      messages.append(
          py::make_tuple(decode(warning.message), warning.kind == Warning::Kind::Resize));
    }
    return messages;
  }

 private:
  std::mutex mutex_;
  std::vector<Warning> warnings_;
};

}  // namespace

void bind_errors(py::module_& module) {
  py::register_local_exception_translator(translate);
  const auto pending = std::make_shared<PendingWarnings>();
  set_warning_handler([pending](const Warning& warning) { pending->add(warning); });
  module.def("take_warnings", [pending] { return pending->take(); });
  module.def("nearest_name", [](const std::string& name, const std::vector<std::string>& names) {
    return nearest_name(name, names);
  });
}

}  // namespace stoker::python
