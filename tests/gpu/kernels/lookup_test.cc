#include <stoker/kernels/lookup/lookup.h>

#include "gpu/kernels/elementwise_support.h"

namespace stoker::testing {
namespace {

using kernels::LookupTask;
using kernels::MarkLabelsTask;
using GpuLookup = ElementwiseTest;

constexpr std::array kOneOfEachSize = {DType::UInt8, DType::Float16, DType::Int32, DType::Float64};

TEST_F(GpuLookup, GivesTheCpusEntries) {
  for (const DType key_dtype : all_dtypes()) {
    if (is_floating(key_dtype)) {
      continue;
    }
    for (const DType dtype : kOneOfEachSize) {
      for (const int64_t entries : {1, 2, 40, dtype == DType::UInt8 ? 65537 : 300}) {
        SCOPED_TRACE(concat(key_dtype, " into ", entries, " of ", dtype));
        const TensorView table = hard_values(dtype, {entries});
        std::vector<LookupTask> tasks;
        std::vector<TensorView> expected;
        for (const int64_t size : {5, 0, entries == 40 ? 9000 : 600}) {
          const TensorView keys = hard_values(key_dtype, {size});
          run(cpu, LookupTask{keys, table, expected.emplace_back(host.tensor(dtype, {size}))});
          tasks.push_back({tensors.upload(keys, 3), table,
                           tensors.allocate(dtype, {size}, rng.below(2) == 0 ? 3 : 6)});
        }
        run(gpu, tasks);
        for (size_t sample = 0; sample < tasks.size(); ++sample) {
          EXPECT_TRUE(agree(tensors.download(tasks[sample].out), expected[sample]));
        }
      }
    }
  }
}

TEST_F(GpuLookup, MarksLabelsAlongAnyAxis) {
  constexpr int64_t kClasses = 5;
  for (const DType label_dtype : all_dtypes()) {
    for (const DType dtype : kOneOfEachSize) {
      const auto axis = static_cast<int>(rng.below(3));
      SCOPED_TRACE(concat(label_dtype, " to ", dtype, " on axis ", axis));
      const TensorView on = filled(dtype, 1, 77);
      std::vector<MarkLabelsTask> tasks;
      std::vector<TensorView> expected;
      for (Shape shape : {Shape{1, 1}, Shape{4, 0}, Shape{17, 19}}) {
        const TensorView labels = host.tensor(label_dtype, shape);
        for (int64_t index = 0; index < labels.size(); ++index) {
          labels.set(index, rng.below(kClasses));
        }
        shape.insert(axis, kClasses);
        const TensorView out = expected.emplace_back(hard_values(dtype, shape));
        tasks.push_back({tensors.upload(labels, 1), on.data, axis, tensors.upload(out, 1)});
        run(cpu, MarkLabelsTask{labels, on.data, axis, out});
      }
      run(gpu, tasks);
      for (size_t sample = 0; sample < tasks.size(); ++sample) {
        EXPECT_TRUE(agree(tensors.download(tasks[sample].out), expected[sample]));
      }
    }
  }
}

TEST_F(GpuLookup, ReportsTheFirstBadLabel) {
  const TensorView on = filled(DType::UInt8, 1, 1);
  for (const double bad : {-1.0, 4.0, 1.5, 1e30, double{NAN}}) {
    const TensorView labels = filled(DType::Float64, 900, 3);
    labels.set(300, bad);
    labels.set(301, 9);
    labels.set(899, 8);
    run(gpu, std::array{MarkLabelsTask{tensors.upload(labels), on.data, 1,
                                       tensors.allocate(DType::UInt8, {900, 4})}});
    EXPECT_THAT([&] { tensors.finish(); },
                throws<ArgumentError>(concat("the label ", bad, " is not"), "from 0 to 3"));
  }
}

}  // namespace
}  // namespace stoker::testing
