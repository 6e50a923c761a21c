#pragma once

#include <stoker/pipeline/tensor.h>

// Exchange with other libraries, without a copy:
//
//   at::Tensor images = at::fromDLPack(stoker::to_dlpack(batch.tensor(0)));
//   stoker::Tensor mask = stoker::from_dlpack(at::toDLPack(weights));

struct DLManagedTensor;

namespace stoker {

/// Shares the tensor's memory until its consumer calls the deleter, on any thread. It does not wait
/// for a GPU. Throws if the tensor is read-only, which this struct cannot express.
DLManagedTensor* to_dlpack(const Tensor& tensor);

/// Takes `managed` over, even if it throws, and calls its deleter on whichever thread lets go last.
/// A tensor with gaps is copied if it is on the host, and refused otherwise.
Tensor from_dlpack(DLManagedTensor* managed);

}  // namespace stoker
