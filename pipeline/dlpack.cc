#include <stoker/pipeline/dlpack.h>
#include <stoker/pipeline/dlpack_parts.h>

namespace stoker {
namespace {

/// DLPack 1.0's, which older headers lack.
constexpr uint8_t kDlpackBoolCode = 6;

DLDataType dlpack_type(DType dtype) {
  uint8_t code = dtype == DType::BFloat16 ? kDLBfloat : kDLFloat;
  if (is_integer(dtype)) {
    code = is_unsigned_integer(dtype) ? kDLUInt : kDLInt;
  } else if (dtype == DType::Bool) {
    code = kDlpackBoolCode;
  }
  return {code, static_cast<uint8_t>(8 * size_of(dtype)), 1};
}

DType dtype_from(DLDataType type) {
  for (const EnumName& entry : enum_names(DType{})) {
    const DLDataType own = dlpack_type(static_cast<DType>(entry.value));
    if (type.code == own.code && type.bits == own.bits && type.lanes == own.lanes) {
      return static_cast<DType>(entry.value);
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

}  // namespace

DLTensor describe_for_dlpack(const Tensor& tensor) {
  return {.data = tensor.memory().get(),
          .device = {tensor.device().is_gpu() ? kDLCUDA : kDLCPU, tensor.device().index},
          .ndim = tensor.shape().rank(),
          .dtype = dlpack_type(tensor.dtype())};
}

StridedTensor view_dlpack(const DLTensor& described) {
  const DType dtype = dtype_from(described.dtype);
  const Shape shape(std::span(described.shape, described.ndim));
  Strides strides = dense_strides(shape, size_of(dtype));
  for (int axis = 0; described.strides != nullptr && axis < shape.rank(); ++axis) {
    strides[axis] = described.strides[axis] * size_of(dtype);
  }
  StridedTensor tensor(
      StridedView{static_cast<const std::byte*>(described.data) + described.byte_offset, dtype,
                  shape, strides});
  tensor.device = device_from(described.device);
  tensor.is_read_only = false;
  return tensor;
}

DLManagedTensor* to_dlpack(const Tensor& tensor) {
  require(!tensor.is_read_only(),
          "the tensor is read-only, which this consumer's DLPack cannot express; copy it");
  return export_to_dlpack(tensor, DLManagedTensor{.dl_tensor = {.device = {kDLCPU, 0}}});
}

Tensor from_dlpack(DLManagedTensor* managed) {
  require(managed != nullptr, "the DLPack tensor is null");
  const std::shared_ptr<DLManagedTensor> owner(managed, [](DLManagedTensor* taken) {
    if (taken->deleter != nullptr) {
      taken->deleter(taken);
    }
  });
  StridedTensor tensor = view_dlpack(managed->dl_tensor);
  tensor.owner = owner;
  require(!tensor.device.is_gpu() || tensor.is_dense(),
          "the tensor is on a GPU and has gaps or permuted axes; make it contiguous");
  return tensor.to_dense();
}

}  // namespace stoker
