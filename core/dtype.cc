#include <stoker/core/dtype.h>

namespace stoker {

std::span<const EnumName> enum_names(DType /*unused*/) {
  static constexpr EnumName kNames[] = {
      {DType::UInt8, "uint8"},       {DType::UInt16, "uint16"},   {DType::UInt32, "uint32"},
      {DType::UInt64, "uint64"},     {DType::Int8, "int8"},       {DType::Int16, "int16"},
      {DType::Int32, "int32"},       {DType::Int64, "int64"},     {DType::Float16, "float16"},
      {DType::Float32, "float32"},   {DType::Float64, "float64"}, {DType::Bool, "bool"},
      {DType::BFloat16, "bfloat16"},
  };
  return kNames;
}

}  // namespace stoker
