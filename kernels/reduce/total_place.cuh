#pragma once

#include <stoker/kernels/reduce/fold_stage.h>

#include <stoker/kernels/gpu/elements.cuh>

namespace stoker::kernels {

/// Where the total of one column of one unit goes, and what it becomes on the way.
struct TotalPlace {
  const FoldLaunch& how;
  const FoldStage& stage;
  int64_t index;
  uint32_t rows;
  double center;

  __device__ bool is_partial() const { return stage.group_size == FoldStage::kPartial; }

  template <class T>
  __device__ T& as() const {
    return reinterpret_cast<T*>((is_partial() ? how.partials : how.results.data) +
                                stage.out)[index];
  }

  __device__ void store_wrapped(uint64_t total) const {
    switch (is_partial() ? DType::UInt64 : how.results.dtype) {
      case DType::UInt8:
      case DType::Int8:
        as<uint8_t>() = total;
        break;
      case DType::UInt16:
      case DType::Int16:
        as<uint16_t>() = total;
        break;
      case DType::UInt32:
      case DType::Int32:
        as<uint32_t>() = total;
        break;
      default:
        as<uint64_t>() = total;
    }
  }

  __device__ void store_sum(double total) const {
    using Form = FoldResults::Form;
    const FoldResults& results = how.results;
    if (is_partial()) {
      as<double>() = total;
      return;
    }
    if (results.form == Form::Wrapped) {
      store_wrapped(static_cast<int64_t>(total));
      return;
    }
    if (results.form != Form::Total) {
      total = finish(total);
    }
    if (results.dtype == DType::Float32) {
      as<float>() = static_cast<float>(total);
      return;
    }
    total = is_integer(results.dtype) ? trunc(total) : total;
    switch_dtype(results.dtype, [&]<class Out>() { as<Out>() = convert_element<Out>(total); });
  }

 private:
  __device__ double finish(double total) const {
    using Form = FoldResults::Form;
    const FoldResults& results = how.results;
    const double divisor = fmax(static_cast<double>(stage.group_size) - results.ddof, 0.0);
    const double quotient = total / divisor;
    if (results.form == Form::Quotient) {
      return quotient;
    }
    if (results.form == Form::Correction) {
      const bool is_needed = stage.group_size > results.exact_size && isfinite(quotient);
      return as<double>() + (is_needed ? quotient : 0.0);
    }
    const bool is_root = results.form == Form::Root;
    const double root = sqrt((is_root || divisor > 0 ? quotient : total * 0) + results.epsilon);
    return is_root ? root : results.scale / (root == 0 ? HUGE_VAL : root);
  }
};

}  // namespace stoker::kernels
