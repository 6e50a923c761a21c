#include <stoker/kernels/elementwise/fit.h>

#include "gpu/kernels/elementwise_support.h"

namespace stoker::testing {
namespace {

using kernels::FitTask;
using GpuFit = ElementwiseTest;

void refuse(double value, DType dtype) { throw ArgumentError("refused ", value, " for ", dtype); }

TEST_F(GpuFit, RefusesTheFirstValueBeyondEachEdge) {
  struct Edge {
    DType from;
    DType to;
    double inside;
    double outside;
  };
  for (const auto& [from, to, inside, outside] : {
           Edge{DType::Int32, DType::UInt8, 255, 256},
           Edge{DType::Int8, DType::UInt64, 0, -1},
           Edge{DType::Int64, DType::Int32, -0x1p31, -0x1p31 - 1},
           Edge{DType::UInt64, DType::Int64, 0x1p62, 0x1p63},
           Edge{DType::UInt16, DType::Float16, 65519, 65520},
           Edge{DType::Float16, DType::Int8, 127.25, 127.5},
           Edge{DType::BFloat16, DType::Float16, HUGE_VAL, 65536},
           Edge{DType::Float32, DType::UInt8, -0.25, -0.5},
           Edge{DType::Float32, DType::Int32, 0, NAN},
           Edge{DType::Float32, DType::BFloat16, 0x1.fefffep127, 0x1.ffp127},
           Edge{DType::Float64, DType::UInt64, 0x1.fffffffffffffp63, 0x1p64},
           Edge{DType::Float64, DType::Float32, -0x1.fffffefffffffp127, -0x1.ffffffp127},
       }) {
    SCOPED_TRACE(concat(from, " to ", to));
    const TensorView values = filled(from, 300, inside);
    const FitTask fine{tensors.upload(values, 1), to, refuse};
    EXPECT_NO_THROW(run(cpu, FitTask{values, to, refuse}));
    run(gpu, std::array{fine});
    EXPECT_NO_THROW(tensors.finish());

    values.set(200, outside);
    values.set(299, 2 * outside);
    const auto is_refused = throws<ArgumentError>(concat("refused ", outside, " for ", to));
    const FitTask on_host{values, to, refuse};
    EXPECT_THAT([&] { run(cpu, on_host); }, is_refused);
    run(gpu, std::array{fine, FitTask{tensors.upload(values), to, refuse}});
    EXPECT_THAT([&] { tensors.finish(); }, is_refused);
  }
}

TEST_F(GpuFit, AWideningDoesNotMakeTheBatchWait) {
  const TensorView values = tensors.upload(filled(DType::Int32, 1, 5));
  for (const DType dtype : {DType::Int64, DType::Float32, DType::BFloat16, DType::Bool}) {
    run(gpu, std::array{FitTask{values, dtype, refuse}});
  }
  EXPECT_TRUE(gpu.take_faults().empty());
  tensors.finish();
}

}  // namespace
}  // namespace stoker::testing
