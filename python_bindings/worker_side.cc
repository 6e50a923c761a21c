// What a worker process calls.

#include <poll.h>
#include <pybind11/numpy.h>
#include <stoker/core/hash.h>
#include <unistd.h>

#include <bit>
#include <csignal>
#include <cstring>
#include <thread>

#include "bindings.h"
#include "devices.h"
#include "gil.h"
#include "worker_pool.h"

namespace stoker::python {
namespace {

template <Element T>
void append_number(SharedBatch& batch, T value) {
  std::memcpy(batch.append(dtype_of<T>, {}, {}), &value, sizeof(T));
}

void append_copy(SharedBatch& batch, const void* data, DType dtype, const Shape& shape,
                 const Layout& layout = {}) {
  std::byte* const place = batch.append(dtype, shape, layout);
  if (const int64_t bytes = shape.volume() * size_of(dtype); bytes > 0) {
    std::memcpy(place, data, bytes);
  }
}

std::optional<DType> element_type(const py::dtype& dtype) {
  const auto size = static_cast<unsigned>(dtype.itemsize());
  if (size > 8 || (dtype.byteorder() != '=' && dtype.byteorder() != '|')) {
    return std::nullopt;
  }
  const auto widened = [](DType narrowest, unsigned factor) {
    return static_cast<DType>(static_cast<int>(narrowest) + std::countr_zero(factor));
  };
  switch (dtype.kind()) {
    case 'b':
      return DType::Bool;
    case 'u':
      return widened(DType::UInt8, size);
    case 'i':
      return widened(DType::Int8, size);
    case 'f':
      return widened(DType::Float16, size / 2);
    default:
      return std::nullopt;
  }
}

std::optional<int64_t> as_int64(PyObject* value) {
  if (PyLong_CheckExact(value) == 0) {
    return std::nullopt;
  }
  int overflow = 0;
  const int64_t number = PyLong_AsLongLongAndOverflow(value, &overflow);
  return overflow == 0 ? std::optional(number) : std::nullopt;
}

/// What tokenizers give, and NumPy is slow to convert.
bool try_append_integers(SharedBatch& batch, PyObject* list) {
  const int64_t size = PyList_GET_SIZE(list);
  if (size == 0) {
    batch.append_empty_list();
    return true;
  }
  std::vector<int64_t> numbers(size);
  for (int64_t index = 0; index < size; ++index) {
    const std::optional<int64_t> number = as_int64(PyList_GET_ITEM(list, index));
    if (!number) {
      return false;
    }
    numbers[index] = *number;
  }
  append_copy(batch, numbers.data(), DType::Int64, {size});
  return true;
}

/// False unless `value` is one of the common kinds that need no conversion.
bool try_append(SharedBatch& batch, py::handle value) {
  PyObject* const object = value.ptr();
  if (py::isinstance<py::array>(value)) {
    const auto array = py::reinterpret_borrow<py::array>(value);
    const std::optional<DType> dtype = element_type(array.dtype());
    if (!dtype || (array.flags() & py::array::c_style) == 0) {
      return false;
    }
    append_copy(batch, array.data(), *dtype, Shape(std::span(array.shape(), array.ndim())));
  } else if (const std::optional<int64_t> number = as_int64(object)) {
    append_number(batch, *number);
  } else if (PyFloat_CheckExact(object) != 0) {
    append_number(batch, PyFloat_AS_DOUBLE(object));
  } else if (PyBytes_CheckExact(object) != 0) {
    append_copy(batch, PyBytes_AS_STRING(object), DType::UInt8, {PyBytes_GET_SIZE(object)});
  } else if (PyList_CheckExact(object) != 0) {
    return try_append_integers(batch, object);
  } else {
    return false;
  }
  return true;
}

/// `convert` makes an array or a host tensor of any other value.
void add_sample(SharedBatch& batch, const py::tuple& outputs, const py::function& convert) {
  batch.abandon_sample();  // Whatever a failed call left.
  for (const py::handle value : outputs) {
    if (try_append(batch, value)) {
      continue;
    }
    const py::object converted = convert(value);
    if (!try_append(batch, converted)) {
      const auto& tensor = converted.cast<const Tensor&>();
      append_copy(batch, tensor.memory().get(), tensor.dtype(), tensor.shape(), tensor.layout());
    }
  }
  batch.finish_sample();
}

void skip_sample(SharedBatch& batch) {
  batch.abandon_sample();
  batch.finish_sample();
}

py::tuple take_task(SharedBatch& batch) {
  const WorkerTask task = WorkerTask::read(batch.message());
  batch.clear();
  return py::make_tuple(task.job, task.epoch, task.indices, task.seeds);
}

std::vector<TensorList> gather(SharedBatch& batch, int output_count, const BufferPool& pool) {
  const std::array parts{&batch};
  return made_without_gil([&] { return SharedBatch::gather(parts, output_count, pool); });
}

/// Ends this process soon after `owner`, which has the other end of `socket`. A parent-death signal
/// would instead follow the thread that forked, and a Python thread would need the GIL.
void exit_with_process(pid_t owner, bool is_parent, int socket) {
  std::thread([=] {
    constexpr int kMillisecondsBetweenChecks = 200;
    pollfd hang_up{socket, 0, 0};
    // Forks of the owner may keep the socket open.
    while (is_parent ? getppid() == owner : kill(owner, 0) == 0 || errno != ESRCH) {
      if (poll(&hang_up, 1, kMillisecondsBetweenChecks) > 0) {
        break;
      }
    }
    _exit(1);
  }).detach();
}

/// Fills the state of a Mersenne Twister in place from SplitMix64, which is many times quicker than
/// its own seeding.
class TwisterSeeder {
 public:
  TwisterSeeder(void* words, void* position)
      : words_(static_cast<std::byte*>(words)), position_(static_cast<int*>(position)) {}

  /// Whether anything was drawn or seeded since `seed`. The first draw replaces every word.
  bool was_used() const { return std::memcmp(words_, &first_words_, sizeof(first_words_)) != 0; }

  void seed(uint64_t state) {
    for (size_t offset = 0; offset < kWords * sizeof(uint32_t); offset += sizeof(uint64_t)) {
      const uint64_t bits = scramble(state += 0x9E3779B97F4A7C15);
      std::memcpy(words_ + offset, &bits, sizeof(bits));
    }
    *position_ = kWords;
    std::memcpy(&first_words_, words_, sizeof(first_words_));
  }

 private:
  static constexpr int kWords = 624;

  std::byte* words_;
  int* position_;
  uint64_t first_words_ = 0;
};

}  // namespace

void bind_worker_side(py::module_& module) {
  py::class_<BufferPool>(module, "BufferPool").def(py::init());
  py::class_<SharedBatch>(module, "SharedBatch")
      .def(py::init<int>())
      .def("clear", &SharedBatch::clear)
      .def("take_task", take_task)
      .def("add", add_sample)
      .def("skip", skip_sample)
      .def("cut", &SharedBatch::cut)
      .def("set_message", &SharedBatch::set_message)
      .def("gather", gather);
  py::class_<TwisterSeeder>(module, "TwisterSeeder")
      .def(py::init([](uintptr_t words, uintptr_t position) {
        return TwisterSeeder(pointer_at(words), pointer_at(position));
      }))
      .def("was_used", &TwisterSeeder::was_used)
      .def("seed", &TwisterSeeder::seed);
  module.def("exit_with_process", exit_with_process);
}

}  // namespace stoker::python
