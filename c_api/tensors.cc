#include <stoker/c_api/boundary.h>
#include <stoker/c_api/tensors.h>

#include <algorithm>

namespace stoker::c_api {
namespace {

static_assert(STOKER_UINT8 == static_cast<int>(DType::UInt8) &&
              STOKER_BOOL == static_cast<int>(DType::Bool) &&
              STOKER_BFLOAT16 == static_cast<int>(DType::BFloat16));

DType dtype_numbered(int32_t number, std::string_view name) {
  require(std::ranges::count(enum_names(DType{}), number, &EnumName::value) > 0, "the 'dtype' of '",
          name, "' is ", number, "; give a constant such as STOKER_FLOAT32");
  return static_cast<DType>(number);
}

Device device_of(const stoker_tensor& given, std::string_view name) {
  if (given.device_type == STOKER_CPU) {
    return {};
  }
  require(given.device_type == STOKER_GPU && given.device_id >= 0, "'", name,
          "' has the 'device_type' ", given.device_type, " and the 'device_id' ", given.device_id,
          "; give STOKER_CPU, or STOKER_GPU and a GPU's number");
  return Device::gpu(given.device_id);
}

Shape shape_of(const stoker_tensor& given, std::string_view name) {
  require(given.rank >= 0 && given.rank <= Shape::kCapacity, "the 'rank' of '", name, "' is ",
          given.rank, ", but a sample has from 0 to ", kMaxRank, " axes");
  require(given.rank == 0 || given.shape != nullptr, "the 'shape' of '", name, "' is NULL");
  return Shape(std::span(given.shape, given.rank));
}

Tensor borrow(const stoker_tensor* description, std::string_view name) {
  const stoker_tensor given = read_struct(description, name);
  const DType dtype = dtype_numbered(given.dtype, name);
  const Shape shape = shape_of(given, name);
  const Device device = device_of(given, name);
  const auto size = static_cast<size_t>(shape.volume() * size_of(dtype));
  require(given.size_bytes == size, "the 'size_bytes' of '", name, "' is ", given.size_bytes,
          ", but ", dtype, " elements of shape ", shape, " take ", size);
  require(size == 0 || given.data != nullptr, "the 'data' of '", name, "' is NULL");

  // Nothing writes to it, and nothing keeps it.
  auto* const data = static_cast<std::byte*>(const_cast<void*>(given.data));
  const auto is_bool = [](std::byte value) { return value <= std::byte{1}; };
  require(dtype != DType::Bool || device.is_gpu() || std::all_of(data, data + size, is_bool), "'",
          name, "' has a bool that is neither 0 nor 1");
  Tensor tensor(Buffer(data, [](std::byte* /*data*/) {}), dtype, shape,
                given.layout == nullptr ? "" : given.layout, device);
  if (given.source != nullptr && *given.source != '\0') {
    tensor.set_source(std::make_shared<const std::string>(given.source));
  }
  return tensor;
}

void check_sample_count(uint64_t count, int batch_size) {
  require(count >= 1 && std::cmp_less_equal(count, batch_size), "it was given ", count,
          " samples, but a batch has from 1 to 'batch_size' (", batch_size, ")");
}

}  // namespace

stoker_tensor describe(const Tensor& tensor, const std::string& layout) {
  return {.data = tensor.memory().get(),
          .size_bytes = static_cast<size_t>(tensor.view().size_bytes()),
          .shape = tensor.shape().begin(),
          .rank = tensor.shape().rank(),
          .dtype = static_cast<int32_t>(tensor.dtype()),
          .device_type = tensor.device().is_gpu() ? STOKER_GPU : STOKER_CPU,
          .device_id = tensor.device().index,
          .layout = layout.c_str(),
          .source = tensor.source() ? tensor.source()->c_str() : ""};
}

TensorList borrow_batch(const stoker_tensor* batch, int batch_size) {
  const Tensor whole = borrow(batch, "batch");
  if (whole.shape().rank() > 0) {
    check_sample_count(whole.shape()[0], batch_size);
  }
  const std::string_view names = whole.layout().names();
  return TensorList::split(whole, names.empty() ? names : names.substr(1));
}

TensorList borrow_samples(const stoker_tensor* samples, size_t count, int batch_size) {
  check_sample_count(count, batch_size);
  // The array's elements have the size that the caller's header gave them.
  const size_t stride = checked_struct_size(samples, kFirstSize<stoker_tensor>, "samples[0]");
  std::vector<Tensor> borrowed;
  borrowed.reserve(count);
  for (size_t index = 0; index < count; ++index) {
    const auto* sample = reinterpret_cast<const stoker_tensor*>(
        reinterpret_cast<const std::byte*>(samples) + index * stride);
    const std::string name = concat("samples[", index, "]");
    require(sample->struct_size == stride, "the 'struct_size' of '", name, "' is ",
            sample->struct_size, "; set each sample's to the struct's sizeof");
    borrowed.push_back(borrow(sample, name));
  }
  return TensorList(std::move(borrowed));
}

}  // namespace stoker::c_api
