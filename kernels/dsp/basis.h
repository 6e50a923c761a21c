#pragma once

#include <stoker/core/enum_names.h>

#include <cstdint>
#include <utility>
#include <variant>
#include <vector>

namespace stoker::kernels::dsp {

enum class MelScale : uint8_t {
  Slaney,  ///< Linear up to 1 kHz, and logarithmic above.
  Htk,     ///< Proportional to log(1 + hertz / 700).
};

std::span<const EnumName> enum_names(MelScale);

/// Triangles over the bins from 0 to `nyquist` Hz, with corners evenly spaced in mels.
struct MelFilters {
  double nyquist;
  /// The outermost corners, in Hz, with 0 <= `low` < `high`.
  double low;
  double high;
  MelScale scale;
  /// Whether each has an area of 1 rather than a height of 1.
  bool has_unit_area;

  friend bool operator==(const MelFilters&, const MelFilters&) = default;
};

/// The first rows of a discrete cosine transform.
struct Cosines {
  /// From 1 to 4. Type 1 needs two elements, and cannot be orthonormal.
  int type;
  bool is_orthonormal;
  /// Unless it is 0, row k is scaled by 1 + lifter / 2 * sin(pi * (k + 1) / lifter).
  double lifter;

  friend bool operator==(const Cosines&, const Cosines&) = default;
};

/// What signals are projected on.
using Basis = std::variant<MelFilters, Cosines>;

/// A basis as a matrix, of which each row is zero outside one run of columns.
struct BandedMatrix {
  struct Key {
    Basis basis;
    int64_t rows;
    int64_t columns;

    friend bool operator==(const Key&, const Key&) = default;
  };

  struct Band {
    int32_t first_column;
    int32_t first_weight;
    int32_t count;
  };

  /// The most columns, and the most weights of `Cosines`.
  static constexpr int64_t kMaxWeights = int64_t{1} << 24;

  explicit BandedMatrix(const Key& key);

  size_t bytes() const { return bands.size() * sizeof(Band) + weights.size() * sizeof(float); }

  std::vector<Band> bands;
  std::vector<float> weights;
};

}  // namespace stoker::kernels::dsp
