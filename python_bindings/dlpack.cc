#include "dlpack.h"

#include <dlpack/dlpack.h>

#include "gil.h"

namespace stoker::python {
namespace {

// DLPack 1.0's layout and codes, which older headers lack.
struct VersionedTensor {
  uint32_t major = 1;
  uint32_t minor = 0;
  void* manager_ctx = nullptr;
  void (*deleter)(VersionedTensor*) = nullptr;
  uint64_t flags = 0;
  DLTensor dl_tensor{.device = {kDLCPU, 0}};
};
constexpr uint64_t kReadOnlyFlag = 1;
constexpr uint64_t kIsCopiedFlag = 2;
constexpr uint8_t kBoolCode = 6;

template <class Managed>
constexpr const char* kCapsuleName =
    std::same_as<Managed, VersionedTensor> ? "dltensor_versioned" : "dltensor";

template <class Managed>
constexpr const char* kUsedCapsuleName =
    std::same_as<Managed, VersionedTensor> ? "used_dltensor_versioned" : "used_dltensor";

uint8_t type_code(DType dtype) {
  if (is_integer(dtype)) {
    return is_unsigned_integer(dtype) ? kDLUInt : kDLInt;
  }
  if (dtype == DType::Bool) {
    return kBoolCode;
  }
  return dtype == DType::BFloat16 ? kDLBfloat : kDLFloat;
}

template <class Managed>
PyObject* make_capsule(const Tensor& tensor, const Managed& header) {
  struct Export {
    Managed managed;
    Buffer memory;
    Shape shape;
    Strides strides;
  };
  auto* exported =
      new Export{header, tensor.memory(), tensor.shape(), dense_strides(tensor.shape(), 1)};
  exported->managed.manager_ctx = exported;
  exported->managed.deleter = [](Managed* self) { delete static_cast<Export*>(self->manager_ctx); };
  DLTensor& described = exported->managed.dl_tensor;
  described.data = exported->memory.get();
  described.device = {tensor.device().is_gpu() ? kDLCUDA : kDLCPU, tensor.device().index};
  described.ndim = exported->shape.rank();
  described.dtype = {type_code(tensor.dtype()), static_cast<uint8_t>(8 * size_of(tensor.dtype())),
                     1};
  described.shape = exported->shape.begin();
  described.strides = exported->strides.begin();

  // A consumer renames the capsule when it takes ownership.
  const auto delete_if_unused = [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, kCapsuleName<Managed>) != 0) {
      auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule, kCapsuleName<Managed>));
      managed->deleter(managed);
    }
  };
  PyObject* capsule = PyCapsule_New(&exported->managed, kCapsuleName<Managed>, delete_if_unused);
  if (capsule == nullptr) {
    delete exported;
  }
  return capsule;
}

DType dtype_from(DLDataType type) {
  for (const EnumName& entry : enum_names(DType{})) {
    const auto dtype = static_cast<DType>(entry.value);
    if (type.code == type_code(dtype) && type.bits == 8 * size_of(dtype) && type.lanes == 1) {
      return dtype;
    }
  }
  throw ArgumentError("expected integers, floats or bools, but got DLPack's type ", int{type.code},
                      " with ", int{type.bits}, " bits");
}

Device device_from(DLDevice device) {
  if (device.device_type == kDLCUDA || device.device_type == kDLCUDAManaged) {
    return Device::gpu(device.device_id);
  }
  require(device.device_type == kDLCPU || device.device_type == kDLCUDAHost,
          "the data is neither on the cpu nor on a CUDA GPU; move it to one of them");
  return {};
}

StridedView view_of(const DLTensor& described) {
  const DType dtype = dtype_from(described.dtype);
  const Shape shape(std::span(described.shape, described.ndim));
  Strides strides = dense_strides(shape, size_of(dtype));
  for (int axis = 0; described.strides != nullptr && axis < shape.rank(); ++axis) {
    strides[axis] = described.strides[axis] * size_of(dtype);
  }
  return {static_cast<const std::byte*>(described.data) + described.byte_offset, dtype, shape,
          strides};
}

template <class Managed>
StridedTensor take_over(PyObject* capsule) {
  auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule, kCapsuleName<Managed>));
  bool is_read_only = false;
  if constexpr (std::same_as<Managed, VersionedTensor>) {
    require(managed->major == 1, "the array has DLPack version ", managed->major, ", not 1");
    is_read_only = (managed->flags & kReadOnlyFlag) != 0;
  }
  StridedTensor tensor(view_of(managed->dl_tensor));
  tensor.device = device_from(managed->dl_tensor.device);
  tensor.is_read_only = is_read_only;

  // The producer's deleter may need the GIL, so a Python object is left to call it.
  PyObject* owner = PyCapsule_New(managed, nullptr, [](PyObject* self) {
    auto* taken = static_cast<Managed*>(PyCapsule_GetPointer(self, nullptr));
    if (taken->deleter != nullptr) {
      taken->deleter(taken);
    }
  });
  if (owner == nullptr) {
    throw std::bad_alloc();
  }
  PyCapsule_SetName(capsule, kUsedCapsuleName<Managed>);
  tensor.owner = share(owner);
  Py_DECREF(owner);
  return tensor;
}

}  // namespace

StridedTensor from_dlpack(PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, kCapsuleName<VersionedTensor>) != 0) {
    return take_over<VersionedTensor>(capsule);
  }
  require(PyCapsule_IsValid(capsule, kCapsuleName<DLManagedTensor>) != 0,
          "__dlpack__ did not return an unused DLPack capsule");
  return take_over<DLManagedTensor>(capsule);
}

PyObject* to_dlpack(const Tensor& tensor, bool versioned, bool is_copy) {
  if (versioned) {
    VersionedTensor header;
    header.flags = (tensor.is_read_only() ? kReadOnlyFlag : 0) | (is_copy ? kIsCopiedFlag : 0);
    return make_capsule(tensor, header);
  }
  if (tensor.is_read_only()) {
    PyErr_SetString(
        PyExc_BufferError,
        "the tensor is read-only, which this consumer's DLPack cannot express; copy it");
    return nullptr;
  }
  return make_capsule(tensor, DLManagedTensor{.dl_tensor = {.device = {kDLCPU, 0}}});
}

}  // namespace stoker::python
