#pragma once

#include <stoker/c_api.h>
#include <stoker/pipeline/tensor_list.h>

namespace stoker::c_api {

/// Points into `tensor`, and at `layout`, which is its layout as a C string.
stoker_tensor describe(const Tensor& tensor, const std::string& layout);

// These check the caller's descriptions, and borrow its memory.

TensorList borrow_batch(const stoker_tensor* batch, int batch_size);
TensorList borrow_samples(const stoker_tensor* samples, size_t count, int batch_size);

}  // namespace stoker::c_api
