#include <stoker/operators/math/type_rules.h>

namespace stoker::operators {
namespace {

DType wider(DType a, DType b) { return size_of(a) >= size_of(b) ? a : b; }

DType signed_type_above(DType unsigned_type) {
  switch (unsigned_type) {
    case DType::UInt8:
      return DType::Int16;
    case DType::UInt16:
      return DType::Int32;
    default:
      return DType::Int64;
  }
}

}  // namespace

DType promote(DType a, DType b) {
  if (a == b || b == DType::Bool) {
    return a;
  }
  if (a == DType::Bool) {
    return b;
  }
  if (is_floating(a) != is_floating(b)) {
    return is_floating(a) ? a : b;
  }
  if (is_floating(a)) {
    return working_type(wider(a, b));
  }
  if (is_unsigned_integer(a) == is_unsigned_integer(b)) {
    return wider(a, b);
  }
  return is_unsigned_integer(a) ? wider(signed_type_above(a), b) : wider(a, signed_type_above(b));
}

DType literal_type(DType stored) {
  if (stored == DType::Bool) {
    return stored;
  }
  return is_integer(stored) ? DType::Int32 : DType::Float32;
}

DType working_type(DType dtype) {
  return is_floating(dtype) ? wider(DType::Float32, dtype) : dtype;
}

}  // namespace stoker::operators
