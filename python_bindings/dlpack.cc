#include "dlpack.h"

#include <dlpack/dlpack.h>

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
  described.device = {kDLCPU, 0};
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

}  // namespace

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
