#include <stoker/kernels/reduce/moments.h>

#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/reduce/fold.h>
#include <stoker/kernels/reduce/slabs.h>

#include <cmath>

namespace stoker::kernels {
namespace {

// Samples are summed apart and then added up in order, so many at a time that their sums fit this.
constexpr int64_t kMostPartialSums = int64_t{1} << 20;

void check_length(std::span<const double> values, const Shape& kept) {
  require(std::ssize(values) == kept.volume(), "statistics of shape ", kept, " need ",
          kept.volume(), " values, but there is room for ", values.size());
}

void sum_samples(CpuContext& cpu, Fold what, std::span<const ConstTensorView> samples,
                 const Shape& kept, const double* centers, std::span<double> sums) {
  const auto sum_one = [&](CpuContext& context, const ConstTensorView& sample, double* out) {
    fold(context, fold_loops(what, sample.dtype), sample, kept, centers,
         reinterpret_cast<std::byte*>(out));
  };
  if (samples.size() == 1) {
    sum_one(cpu, samples[0], sums.data());
    return;
  }
  std::ranges::fill(sums, 0.0);
  if (samples.empty() || sums.empty()) {
    return;
  }
  const Scratchpad::Scope scope(cpu.scratchpad());
  const int64_t count = std::ssize(sums);
  const int64_t round = std::clamp<int64_t>(kMostPartialSums / count, 1, std::ssize(samples));
  const auto partials = cpu.scratchpad().allocate<double>(round * count);
  for (int64_t first = 0; first < std::ssize(samples); first += round) {
    const int64_t taken = std::min(round, std::ssize(samples) - first);
    cpu.parallel_for(taken, [&](CpuContext& context, int64_t index) {
      sum_one(context, samples[first + index], &partials[index * count]);
    });
    for (int64_t index = 0; index < taken; ++index) {
      std::transform(sums.begin(), sums.end(), &partials[index * count], sums.begin(), std::plus());
    }
  }
}

}  // namespace

int64_t most_exact_multiple(DType dtype) {
  const int64_t bits = dtype == DType::Float32 ? 24 : 8 * size_of(dtype);
  return bits < 53 ? int64_t{1} << (53 - bits) : 0;
}

int64_t group_size(std::span<const ConstTensorView> samples, const Shape& kept) {
  int64_t size = 0;
  for (const ConstTensorView& sample : samples) {
    size += group_size(sample.shape, kept);
  }
  return size;
}

void group_means(CpuContext& cpu, std::span<const ConstTensorView> samples, const Shape& kept,
                 std::span<double> means) {
  check_length(means, kept);
  const int64_t size = group_size(samples, kept);
  const auto divisor = static_cast<double>(size);
  sum_samples(cpu, Fold::Sum, samples, kept, nullptr, means);
  for_each_piece(cpu, std::ssize(means), [&](int64_t first, int64_t length) {
    for (double& mean : means.subspan(first, length)) {
      mean /= divisor;
    }
  });

  const auto is_exact = [&](const auto& sample) {
    return size <= most_exact_multiple(sample.dtype);
  };
  if (std::ranges::all_of(samples, is_exact)) {
    return;
  }
  // The mean deviation is what rounding lost. Without it, constant input would seem to vary.
  const Scratchpad::Scope scope(cpu.scratchpad());
  const auto lost = cpu.scratchpad().allocate<double>(std::ssize(means));
  sum_samples(cpu, Fold::Deviations, samples, kept, means.data(), lost);
  for_each_piece(cpu, std::ssize(means), [&](int64_t first, int64_t length) {
    for (int64_t group = first; group < first + length; ++group) {
      means[group] += std::isfinite(lost[group]) ? lost[group] / divisor : 0.0;
    }
  });
}

void group_squared_deviations(CpuContext& cpu, std::span<const ConstTensorView> samples,
                              const Shape& kept, std::span<const double> centers,
                              std::span<double> sums) {
  check_length(centers, kept);
  check_length(sums, kept);
  group_size(samples, kept);
  sum_samples(cpu, Fold::SquaredDeviations, samples, kept, centers.data(), sums);
}

StridedView broadcast_view(const ConstTensorView& values, const Shape& kept) {
  group_size(kept, values.shape);
  StridedView view = values;
  for (int axis = 0; axis < kept.rank(); ++axis) {
    view.strides[axis] = values.shape[axis] == 1 ? 0 : view.strides[axis];
  }
  view.shape = kept;
  return view;
}

void broadcast_to_groups(const ConstTensorView& values, const Shape& kept, std::span<double> out) {
  check_length(out, kept);
  if (values.size() == 1) {
    group_size(kept, values.shape);
    std::ranges::fill(out, values.get<double>(0));
    return;
  }
  convert(broadcast_view(values, kept),
          TensorView{reinterpret_cast<std::byte*>(out.data()), DType::Float64, kept});
}

}  // namespace stoker::kernels
