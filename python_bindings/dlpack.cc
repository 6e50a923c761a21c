#include "dlpack.h"

#include <stoker/pipeline/dlpack_parts.h>

#include "gil.h"

namespace stoker::python {
namespace {

// DLPack 1.0's layout and flags, which older headers lack.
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

template <class Managed>
constexpr const char* kCapsuleName =
    std::same_as<Managed, VersionedTensor> ? "dltensor_versioned" : "dltensor";

template <class Managed>
constexpr const char* kUsedCapsuleName =
    std::same_as<Managed, VersionedTensor> ? "used_dltensor_versioned" : "used_dltensor";

template <class Managed>
PyObject* make_capsule(const Tensor& tensor, const Managed& header) {
  Managed* exported = export_to_dlpack(tensor, header);
  // A consumer renames the capsule when it takes ownership.
  const auto delete_if_unused = [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, kCapsuleName<Managed>) != 0) {
      auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule, kCapsuleName<Managed>));
      managed->deleter(managed);
    }
  };
  PyObject* capsule = PyCapsule_New(exported, kCapsuleName<Managed>, delete_if_unused);
  if (capsule == nullptr) {
    exported->deleter(exported);
  }
  return capsule;
}

template <class Managed>
StridedTensor take_over(PyObject* capsule) {
  auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule, kCapsuleName<Managed>));
  bool is_read_only = false;
  if constexpr (std::same_as<Managed, VersionedTensor>) {
    require(managed->major == 1, "the array has DLPack version ", managed->major, ", not 1");
    is_read_only = (managed->flags & kReadOnlyFlag) != 0;
  }
  StridedTensor tensor = view_dlpack(managed->dl_tensor);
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
