#pragma once

#include <dlpack/dlpack.h>
#include <stoker/pipeline/strided_tensor.h>

// What DLPack's plain and versioned structs have in common.

namespace stoker {

/// It points at the tensor's elements, and at neither shape nor strides.
DLTensor describe_for_dlpack(const Tensor& tensor);

/// A view with no owner.
StridedTensor view_dlpack(const DLTensor& described);

/// A new `Managed` that is `header` filled in, and keeps the tensor's memory until it is deleted.
template <class Managed>
Managed* export_to_dlpack(const Tensor& tensor, const Managed& header) {
  struct Export {
    Managed managed;
    Buffer memory;
    Shape shape;
    Strides strides;
  };
  auto* exported =
      new Export{header, tensor.memory(), tensor.shape(), dense_strides(tensor.shape(), 1)};
  Managed& managed = exported->managed;
  managed.manager_ctx = exported;
  managed.deleter = [](Managed* self) { delete static_cast<Export*>(self->manager_ctx); };
  managed.dl_tensor = describe_for_dlpack(tensor);
  managed.dl_tensor.shape = exported->shape.begin();
  managed.dl_tensor.strides = exported->strides.begin();
  return &managed;
}

}  // namespace stoker
