#include <stoker/kernels/normalize/apply.h>

#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/crop_normalize/normalize_run.h>
#include <stoker/kernels/reduce/slabs.h>

#include <cmath>

namespace stoker::kernels {
namespace {

constexpr int64_t kOverhang = RunNormalization::kOverhang;

// For (element - mean) * factor + offset. Each array is followed by `kOverhang` more values.
template <class Real>
struct Coefficients {
  Real* mean = nullptr;
  Real* factor = nullptr;
  Real* offset = nullptr;

  static Coefficients allocate(Scratchpad& scratchpad, int64_t count) {
    const auto array = [&] {
      const auto values = scratchpad.allocate<Real>(count + kOverhang);
      std::ranges::fill(values.last(kOverhang), Real{0});
      return values.data();
    };
    return {array(), array(), array()};
  }

  Coefficients from(int64_t first) const { return {mean + first, factor + first, offset + first}; }

  void gather(const Coefficients& source, std::span<const int32_t> groups) const {
    for (size_t i = 0; i < groups.size(); ++i) {
      mean[i] = source.mean[groups[i]];
      factor[i] = source.factor[groups[i]];
      offset[i] = source.offset[groups[i]];
    }
  }

  void repeat_into_overhang(int64_t count) const {
    for (Real* values : {mean, factor, offset}) {
      for (int64_t i = 0; i < kOverhang; ++i) {
        values[count + i] = values[i];
      }
    }
  }
};

// Normalizes adjacent elements, with coefficients that repeat every `period`.
struct RunWriter {
  const ConstTensorView& in;
  const TensorView& out;
  bool bypass_cache;
  int64_t in_size = size_of(in.dtype);
  int64_t out_size = size_of(out.dtype);

  void write(int64_t first, int64_t count, const Coefficients<float>& with, int64_t period) const {
    // Only a run that is no longer than its period has one shorter than a vector.
    const int64_t channels = period == 1 ? 1 : std::max(period, kOverhang + 1);
    normalize_run({with.mean, with.factor, with.offset, channels, std::max(channels, kOverhang),
                   in.dtype, out.dtype, bypass_cache},
                  in.data + first * in_size, out.data + first * out_size, count);
  }

  void write(int64_t first, int64_t count, const Coefficients<double>& with, int64_t period) const {
    constexpr int64_t kTileElements = 1024;
    double tile[kTileElements];
    const double shift = with.offset[0];
    for (int64_t done = 0; done < count; done += kTileElements) {
      const int64_t length = std::min(kTileElements, count - done);
      convert(in.data + (first + done) * in_size, in.dtype, tile, DType::Float64, length);
      if (period == 1) {
        std::transform(tile, tile + length, tile,
                       [mean = *with.mean, factor = *with.factor, shift](double value) {
                         return (value - mean) * factor + shift;
                       });
      } else {
        for (int64_t i = 0, phase = done % period; i < length; phase = 0) {
          for (const int64_t end = std::min(length, i + period - phase); i < end; ++i, ++phase) {
            tile[i] = (tile[i] - with.mean[phase]) * with.factor[phase] + shift;
          }
        }
      }
      convert(tile, DType::Float64, out.data + (first + done) * out_size, out.dtype, length);
    }
  }
};

template <class Real>
void write_part(Scratchpad& scratchpad, const Slabs& slabs, int64_t part, const RunWriter& writer,
                const Coefficients<Real>& groups) {
  const ReduceAxis& row = slabs.row();
  if (slabs.kind() == SlabKind::Runs || slabs.kind() == SlabKind::Columns) {
    slabs.for_each(part, [&](const Slab& slab) {
      for (int64_t index = 0; index < slab.rows; ++index) {
        writer.write(slab.offset + index * row.stride, slab.width,
                     groups.from(slab.first_group + index * row.group_stride),
                     slabs.kind() == SlabKind::Runs ? 1 : slab.width);
      }
    });
    return;
  }

  const std::span<const int32_t> pattern = slabs.pattern(scratchpad);
  const int64_t period = std::ssize(pattern);
  const auto expanded = Coefficients<Real>::allocate(scratchpad, period);
  slabs.for_each(part, [&](const Slab& slab) {
    const int64_t count = slab.rows * slab.width;
    if (slabs.kind() == SlabKind::Repeating) {
      expanded.gather(groups.from(slab.first_group), pattern);
      expanded.repeat_into_overhang(period);
      writer.write(slab.offset, count, expanded, period);
      return;
    }
    for (int64_t done = 0; done < count; done += period) {
      const int64_t length = std::min(period, count - done);
      expanded.gather(groups.from(slab.first_group + done / slab.width * row.group_stride),
                      pattern.first(length));
      writer.write(slab.offset + done, length, expanded, length);
    }
  });
}

template <class Real>
void write_all(CpuContext& cpu, const GroupNormalization& how, const RunWriter& writer) {
  const Scratchpad::Scope scope(cpu.scratchpad());
  const int64_t count = std::ssize(how.means);
  const auto groups = Coefficients<Real>::allocate(cpu.scratchpad(), count);
  for_each_piece(cpu, count, [&](int64_t first, int64_t length) {
    const double shift = how.shift;
    for (int64_t i = first; i < first + length; ++i) {
      groups.mean[i] = static_cast<Real>(how.means[i]);
      groups.factor[i] = static_cast<Real>(how.factors[i]);
      // What float32 drops of the mean matters when the deviation is small beside it.
      const double dropped = std::same_as<Real, float> ? how.means[i] - groups.mean[i] : 0;
      groups.offset[i] =
          static_cast<Real>(std::same_as<Real, float> ? shift - dropped * how.factors[i] : shift);
    }
  });

  const Slabs slabs(ReducePlan(writer.in.shape, how.kept), Slabs::kShortRow);
  const auto write = [&](CpuContext& context, int64_t part) {
    write_part(context.scratchpad(), slabs, part, writer, groups);
    if (writer.bypass_cache) {
      finish_bypassing_cache();
    }
  };
  if (slabs.parts() == 1) {
    write(cpu, 0);
  } else {
    cpu.parallel_for(slabs.parts(), write);
  }
}

bool is_moderate(const GroupNormalization& how) {
  return std::ranges::equal(how.means, how.factors, [&](double mean, double factor) {
    return suits_float(mean, factor, how.shift);
  });
}

}  // namespace

void apply_normalization(CpuContext& cpu, const GroupNormalization& how, const ConstTensorView& in,
                         const TensorView& out) {
  group_size(in.shape, how.kept);
  require(in.shape == out.shape, "the output's shape ", out.shape, " must be the input's, ",
          in.shape);
  require(std::ssize(how.means) == how.kept.volume() && how.factors.size() == how.means.size(),
          "statistics of shape ", how.kept, " cannot have ", how.means.size(), " means and ",
          how.factors.size(), " factors");
  if (in.size() == 0) {
    return;
  }
  const RunWriter writer{in, out, how.bypass_cache};
  if (fits_float(in.dtype) && fits_float(out.dtype) && is_moderate(how)) {
    write_all<float>(cpu, how, writer);
  } else {
    write_all<double>(cpu, how, writer);
  }
}

}  // namespace stoker::kernels
