#include <stoker/kernels/filter/separable.h>

#include <stoker/kernels/convert/convert.h>
#include <stoker/kernels/filter/bands.h>
#include <stoker/kernels/filter/border.h>
#include <stoker/kernels/filter/weighted_sum.h>

namespace stoker::kernels {
namespace {

int64_t radius_of(FilterWindow window) { return std::ssize(window) / 2; }

/// The furthest that any term reaches along `axis`.
int64_t reach_of(const SeparableFilterTask& task, int axis) {
  int64_t reach = 0;
  for (int term = 0; term < task.term_count; ++term) {
    reach = std::max(reach, radius_of(task.terms[term][axis]));
  }
  return reach;
}

/// Filters along the depth, then down the columns, then along the rows. The last two take turns on
/// a few rows, which stay in the first-level cache.
class SeparableBandFilter {
 public:
  SeparableBandFilter(const SeparableFilterTask& task, int64_t band_rows, Scratchpad& scratchpad)
      : task_(task),
        reach_(reach_of(task, 1)),
        pitch_(round_up(task.in.row_size(), kLineFloats)),
        margin_(round_up(reach_of(task, 2) * task.in.channels, kLineFloats)),
        padded_pitch_(pitch_ + 2 * margin_),
        group_rows_(std::min(
            band_rows, round_up(divide_up(kGroupFloats, padded_pitch_), WeightedSum::kBlockRows))),
        depth_taps_(scratchpad.allocate<FilterTap>(2 * reach_of(task, 0) + 1)),
        row_taps_(scratchpad.allocate<FilterTap>(task.term_count * (2 * reach_of(task, 2) + 1))) {
    size_t tap_count = 0;
    for (int term = 0; term < task.term_count; ++term) {
      const bool is_shared = term > 0 && !task.filters_depth(term) && !task.filters_depth(0);
      sources_[term] = is_shared
                           ? sources_[0]
                           : scratchpad.allocate<float>((band_rows + 2 * reach_) * pitch_).data();
      padded_[term] = scratchpad.allocate<float>(group_rows_ * padded_pitch_).data() + margin_;
      const FilterWindow window = task.terms[term][2];
      for (int64_t x = 0; x < std::ssize(window); ++x) {
        row_taps_[tap_count++] = {padded_[term] + (x - radius_of(window)) * task.in.channels,
                                  &window[x]};
      }
    }
    row_taps_ = row_taps_.first(tap_count);
  }

  void operator()(const RowBand& band) const {
    for (int term = 0; term < task_.term_count; ++term) {
      if (term == 0 || sources_[term] != sources_[0]) {
        load_source(term, band);
      }
    }
    const Planes& out = task_.out;
    for (int64_t done = 0; done < band.rows; done += group_rows_) {
      const int64_t rows = std::min(group_rows_, band.rows - done);
      for (int term = 0; term < task_.term_count; ++term) {
        filter_columns(term, done, rows);
        mirror_ends(term, rows);
      }
      compute({row_taps_, 1, padded_pitch_, rows, out.row_size(),
               out.row(band.volume, band.z, band.y + done), out.row_size(), out.dtype});
    }
  }

 private:
  static constexpr int64_t kGroupFloats = 2048;

  /// Fills a term's source with the band and the rows around it, filtered along the depth.
  void load_source(int term, const RowBand& band) const {
    const ConstPlanes& in = task_.in;
    const int64_t top = band.y - reach_;
    const int64_t bottom = band.y + band.rows + reach_;
    const int64_t first = std::max<int64_t>(top, 0);
    const int64_t last = std::min(bottom, in.extents[1]);
    const auto row = [&](int64_t y) { return sources_[term] + (y - top) * pitch_; };
    if (task_.filters_depth(term)) {
      const FilterWindow window = task_.terms[term][0];
      for (int64_t tap = 0; tap < std::ssize(window); ++tap) {
        const int64_t z =
            index_within(band.z + tap - radius_of(window), in.extents[0], PadMode::Reflect);
        depth_taps_[tap] = {reinterpret_cast<const float*>(in.row(band.volume, z, first)),
                            &window[tap]};
      }
      compute({depth_taps_.first(window.size()), 1, in.row_size(), last - first, in.row_size(),
               row(first), pitch_});
    } else {
      for (int64_t y = first; y < last; ++y) {
        to_float(in.row(band.volume, band.z, y), in.dtype, row(y), in.row_size());
      }
    }
    for (int64_t y = top; y < first; ++y) {
      std::copy_n(row(-y), in.row_size(), row(y));
    }
    for (int64_t y = last; y < bottom; ++y) {
      std::copy_n(row(2 * (last - 1) - y), in.row_size(), row(y));
    }
  }

  void filter_columns(int term, int64_t first, int64_t rows) const {
    const FilterWindow window = task_.terms[term][1];
    const FilterTap tap{sources_[term] + (first + reach_ - radius_of(window)) * pitch_,
                        window.data()};
    compute({{&tap, 1},
             std::ssize(window),
             pitch_,
             rows,
             task_.in.row_size(),
             padded_[term],
             padded_pitch_});
  }

  void mirror_ends(int term, int64_t rows) const {
    const int64_t channels = task_.in.channels;
    const int64_t last = task_.in.row_size() - channels;
    const int64_t reach = radius_of(task_.terms[term][2]) * channels;
    for (int64_t step = channels; step <= reach; step += channels) {
      for (int64_t channel = 0; channel < channels; ++channel) {
        float* row = padded_[term] + channel;
        for (int64_t y = 0; y < rows; ++y, row += padded_pitch_) {
          row[-step] = row[step];
          row[last + step] = row[last - step];
        }
      }
    }
  }

  const SeparableFilterTask& task_;
  int64_t reach_;
  int64_t pitch_;
  int64_t margin_;
  int64_t padded_pitch_;
  int64_t group_rows_;
  std::span<FilterTap> depth_taps_;
  /// Those of all terms, so that the last pass also adds the terms up.
  std::span<FilterTap> row_taps_;
  std::array<float*, SeparableFilterTask::kMostTerms> sources_{};
  std::array<float*, SeparableFilterTask::kMostTerms> padded_{};
};

}  // namespace

FilterWindow fit_window(std::span<const double> weights, int64_t extent, Scratchpad& storage) {
  const int64_t given = std::ssize(weights) / 2;
  const int64_t radius = std::clamp<int64_t>(extent - 1, 0, given);
  const std::span<float> window = storage.allocate<float>(2 * radius + 1);
  // A reflected axis repeats, so weights that are a period apart meet the same element.
  const int64_t period = radius == given ? std::ssize(weights) : std::max<int64_t>(2 * radius, 1);
  window.back() = 0;
  for (int64_t tap = 0; tap < period; ++tap) {
    double sum = 0;
    for (int64_t at = (tap + given - radius) % period; at < std::ssize(weights); at += period) {
      sum += weights[at];
    }
    window[tap] = static_cast<float>(sum);
  }
  if (radius > 0 && radius < given) {
    // The two ends are a period apart. Sharing keeps an infinity from meeting a zero.
    window.front() = window.back() = window.front() / 2;
  }
  return window;
}

void run(CpuContext& cpu, const SeparableFilterTask& task) {
  if (task.out.size() == 0) {
    return;
  }
  const Scratchpad::Scope scope(cpu.scratchpad());
  SeparableFilterTask ready = task;
  for (int term = 0; term < task.term_count; ++term) {
    // The pass along the depth reads each element many times, so it is converted once.
    if (task.filters_depth(term) && ready.in.dtype != DType::Float32) {
      float* floats = cpu.scratchpad().allocate<float>(task.in.size()).data();
      to_float(task.in.data, task.in.dtype, floats, task.in.size());
      ready.in.data = reinterpret_cast<const std::byte*>(floats);
      ready.in.dtype = DType::Float32;
    }
  }
  // Enough rows that few are loaded twice, and as many more as stay in the second-level cache.
  constexpr int64_t kBandFloats = 32768;
  const int64_t rows =
      std::min(task.in.extents[1],
               round_up(std::max(kBandFloats / task.in.row_size(), 8 * reach_of(task, 1) + 1),
                        WeightedSum::kBlockRows));
  for_each_band(cpu, task.out, rows, [&](Scratchpad& scratchpad) {
    return SeparableBandFilter(ready, rows, scratchpad);
  });
}

}  // namespace stoker::kernels
