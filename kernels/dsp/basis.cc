#include <stoker/kernels/dsp/basis.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace stoker::kernels::dsp {
namespace {

// Slaney's scale, in units of the 1 kHz at which it turns: 6.4 times that is 1.8 units further.
const double kSlaneySlope = 1.8 / std::log(6.4);

/// In any unit, since only the spacing matters.
double to_mels(MelScale scale, double hertz) {
  if (scale == MelScale::Htk) {
    return std::log1p(hertz / 700);
  }
  return hertz < 1000 ? hertz / 1000 : 1 + kSlaneySlope * std::log(hertz / 1000);
}

double to_hertz(MelScale scale, double mels) {
  if (scale == MelScale::Htk) {
    return 700 * std::expm1(mels);
  }
  return 1000 * (mels < 1 ? mels : std::exp((mels - 1) / kSlaneySlope));
}

void add_row(BandedMatrix& matrix, const MelFilters& filters, int64_t row, int64_t rows,
             int64_t columns) {
  const auto corner = [&](int64_t index) {
    const double share = static_cast<double>(index) / static_cast<double>(rows + 1);
    return to_hertz(filters.scale, std::lerp(to_mels(filters.scale, filters.low),
                                             to_mels(filters.scale, filters.high), share));
  };
  const double left = corner(row);
  const double peak = corner(row + 1);
  const double right = corner(row + 2);
  const double height = filters.has_unit_area ? 2 / (right - left) : 1;
  const double spacing = filters.nyquist / static_cast<double>(std::max<int64_t>(columns - 1, 1));
  const auto first =
      static_cast<int32_t>(std::min(left / spacing + 1, static_cast<double>(columns)));
  matrix.bands.back().first_column = first;
  for (int32_t column = first; column < columns && column * spacing < right; ++column) {
    const double hertz = column * spacing;
    const double share =
        hertz < peak ? (hertz - left) / (peak - left) : (right - hertz) / (right - peak);
    matrix.weights.push_back(static_cast<float>(height * share));
  }
}

void add_row(BandedMatrix& matrix, const Cosines& cosines, int64_t row, int64_t /*rows*/,
             int64_t columns) {
  const int type = cosines.type;
  const auto k = static_cast<double>(row);
  const auto length = static_cast<double>(type == 1 ? columns - 1 : columns);
  double scale = 1;
  if (cosines.is_orthonormal) {
    scale = std::sqrt((type == 2 && row == 0 ? 1 : 2) / length);
  }
  if (cosines.lifter != 0) {
    scale *= 1 + cosines.lifter / 2 * std::sin(std::numbers::pi * (k + 1) / cosines.lifter);
  }
  const double frequency = std::numbers::pi * (type >= 3 ? k + 0.5 : k) / length;
  const double end_weight = cosines.is_orthonormal ? std::sqrt(0.5) : 0.5;
  for (int64_t column = 0; column < columns; ++column) {
    const bool is_end = (type % 2 == 1 && column == 0) || (type == 1 && column == columns - 1);
    const double place = static_cast<double>(column) + (type % 2 == 0 ? 0.5 : 0);
    const double weight = scale * (is_end ? end_weight : 1) * std::cos(frequency * place);
    matrix.weights.push_back(static_cast<float>(weight));
  }
}

}  // namespace

std::span<const EnumName> enum_names(MelScale /*unused*/) {
  static constexpr EnumName kNames[] = {{MelScale::Slaney, "slaney"}, {MelScale::Htk, "htk"}};
  return kNames;
}

BandedMatrix::BandedMatrix(const Key& key) {
  for (int64_t row = 0; row < key.rows; ++row) {
    const auto first_weight = static_cast<int32_t>(weights.size());
    bands.push_back({0, first_weight, 0});
    std::visit([&](const auto& basis) { add_row(*this, basis, row, key.rows, key.columns); },
               key.basis);
    bands.back().count = static_cast<int32_t>(weights.size()) - first_weight;
  }
}

}  // namespace stoker::kernels::dsp
