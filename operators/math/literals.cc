#include <stoker/operators/math/literals.h>

#include <stoker/kernels/elementwise/fit.h>
#include <stoker/operators/math/type_rules.h>

#include <utility>

namespace stoker::operators {

void LiteralArguments::add(int position, const ConstTensorView& number) {
  // An int64 that int32 cannot hold promotes as what it is.
  if (number.dtype != DType::Int64 || std::in_range<int32_t>(number.get<int64_t>(0))) {
    const kernels::FittingRange range(number.dtype, literal_type(number.dtype));
    literals.push_back(position);
    literals_fit &= range.contains(number, 0);
  }
}

}  // namespace stoker::operators
