#pragma once

#include <algorithm>
#include <cstdint>

namespace stoker::kernels::dsp {

inline constexpr int64_t kEnergyBlock = 64;

/// Searches the sums of squares of a clip's windows, on either device. Running totals for blocks of
/// elements bound those sums, so that few are computed. Each search covers the windows that end in
/// the blocks `share`, `share + shares` and so on.
struct WindowEnergies {
  const float* elements;
  int64_t size;
  int64_t window;
  /// The sum of squares before each block, and after the last.
  const double* totals;
  int64_t share = 0;
  int64_t shares = 1;

  constexpr int64_t blocks() const { return (size + kEnergyBlock - 1) / kEnergyBlock; }

  /// What the greatest is at least.
  constexpr double least_peak() const {
    double least = 0;
    for (int64_t block = share; block < blocks(); block += shares) {
      const int64_t first = std::max<int64_t>(block + 1 - window / kEnergyBlock, 0);
      least = std::max(least, totals[block + 1] - totals[first]);
    }
    return least;
  }

  /// The greatest, if it is at least `least`.
  constexpr double peak(double least) const {
    double greatest = 0;
    for (int64_t block = share; block < blocks(); block += shares) {
      if (most_in(block) > std::max(least, greatest)) {
        scan(block, [&](int64_t /*end*/, double energy) { greatest = std::max(greatest, energy); });
      }
    }
    return greatest;
  }

  /// The last element of the first window that reaches `threshold`, or `size`.
  constexpr int64_t first_reaching(double threshold) const {
    int64_t found = size;
    for (int64_t block = share; block < blocks() && found == size; block += shares) {
      if (most_in(block) >= threshold) {
        scan(block, [&](int64_t end, double energy) {
          found = energy >= threshold ? std::min(found, end) : found;
        });
      }
    }
    return found;
  }

  /// The last element of the last such window, or -1.
  constexpr int64_t last_reaching(double threshold) const {
    int64_t found = -1;
    for (int64_t block = blocks() - 1 - share; block >= 0 && found < 0; block -= shares) {
      if (most_in(block) >= threshold) {
        scan(block, [&](int64_t end, double energy) { found = energy >= threshold ? end : found; });
      }
    }
    return found;
  }

  /// Sets the outputs of a `LoudRegionTask` from those two.
  constexpr void write_region(int64_t first, int64_t last, int32_t* begin, int32_t* length) const {
    const int64_t start = last < 0 ? 0 : std::max<int64_t>(first + 1 - window, 0);
    *begin = static_cast<int32_t>(start);
    *length = static_cast<int32_t>(last + 1 - start);
  }

  constexpr double square(int64_t index) const {
    const double value = elements[index];
    return value * value;
  }

  /// With a margin, since a scan adds in another order than the totals.
  constexpr double most_in(int64_t block) const {
    const int64_t first = std::max<int64_t>(block * kEnergyBlock + 1 - window, 0) / kEnergyBlock;
    return totals[block + 1] * (1 + 1e-13) - totals[first];
  }

  template <class Visit>
  constexpr void scan(int64_t block, const Visit& visit) const {
    const int64_t start = block * kEnergyBlock;
    const int64_t passed = std::max<int64_t>(start - window, 0);
    double through = totals[block] - totals[passed / kEnergyBlock];
    double before = 0;
    for (int64_t index = passed - passed % kEnergyBlock; index < passed; ++index) {
      before += square(index);
    }
    for (int64_t end = start; end < std::min(start + kEnergyBlock, size); ++end) {
      through += square(end);
      before += end >= window ? square(end - window) : 0;
      visit(end, std::max(through - before, 0.0));
    }
  }
};

}  // namespace stoker::kernels::dsp
