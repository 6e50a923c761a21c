#include <stoker/operators/detection/crop_windows.h>

namespace stoker::operators {
namespace {

using Sides = std::array<double, 3>;

/// Those that `ScaledWindows::aspect_ratios` are of.
constexpr std::pair<int, int> kAxisPairs[] = {{0, 1}, {0, 2}, {1, 2}};

int pair_count(const ScaledWindows& windows) { return windows.dimensions == 2 ? 1 : 3; }

/// A range of one value would never be hit by chance. So this sets those ratios, and keeps the
/// length of the longest side.
void impose_exact_ratios(const ScaledWindows& windows, Sides& sides, Rng& rng) {
  const double longest = std::ranges::max(sides);
  std::array<bool, 3> is_tied{};
  for (int pair = 0; pair < pair_count(windows); ++pair) {
    const auto [over, under] = kAxisPairs[pair];
    const ClosedRange& ratio = windows.aspect_ratios[pair];
    if (ratio.least != ratio.most) {
      continue;
    }
    // Which of two free sides gives way decides their length against the third.
    if (is_tied[over] || (!is_tied[under] && rng.below(2) == 0)) {
      sides[under] = sides[over] / ratio.least;
    } else {
      sides[over] = sides[under] * ratio.least;
    }
    is_tied[over] = is_tied[under] = true;
  }
  const double factor = longest / std::ranges::max(sides);
  for (double& side : sides) {
    side *= factor;
  }
}

bool has_valid_ratios(const ScaledWindows& windows, const Sides& sides) {
  constexpr double kRounding = 1 + 1e-6;
  for (int pair = 0; pair < pair_count(windows); ++pair) {
    const double ratio = sides[kAxisPairs[pair].first] / sides[kAxisPairs[pair].second];
    const ClosedRange& range = windows.aspect_ratios[pair];
    if (!(ratio * kRounding >= range.least && ratio <= range.most * kRounding)) {
      return false;
    }
  }
  return true;
}

/// Uniform in [0, 1), from half as many random bits as `Rng::uniform` takes.
float draw_fraction(Rng& rng) { return static_cast<float>(rng.next_u32() >> 8) * 0x1p-24F; }

}  // namespace

std::optional<CropWindow> ScaledWindows::draw(Rng& rng) const {
  Sides sides{};
  for (int axis = 0; axis < dimensions; ++axis) {
    const double share = scaling.least + double{scaling.most - scaling.least} * draw_fraction(rng);
    sides[axis] = share * image[axis];
  }
  impose_exact_ratios(*this, sides, rng);
  if (!has_valid_ratios(*this, sides)) {
    return std::nullopt;
  }
  CropWindow window;
  for (int axis = 0; axis < dimensions; ++axis) {
    window.shape[axis] = static_cast<float>(sides[axis] / image[axis]);
    window.anchor[axis] = (1 - window.shape[axis]) * draw_fraction(rng);
    window.box.start[axis] = window.anchor[axis];
    window.box.end[axis] = window.anchor[axis] + window.shape[axis];
  }
  return window.box.volume() > 0 ? std::optional(window) : std::nullopt;
}

CropWindow FixedWindows::draw(Rng& rng) const {
  CropWindow drawn;
  for (int axis = 0; axis < 3; ++axis) {
    const int64_t room = int64_t{image[axis]} - window[axis];
    const int64_t start =
        std::min<int64_t>(room, 0) + static_cast<int64_t>(rng.below(std::abs(room) + 1));
    drawn.anchor[axis] = static_cast<float>(start);
    drawn.shape[axis] = static_cast<float>(window[axis]);
    drawn.box.start[axis] = static_cast<float>(static_cast<double>(start) / image[axis]);
    drawn.box.end[axis] =
        static_cast<float>(static_cast<double>(start + window[axis]) / image[axis]);
  }
  return drawn;
}

}  // namespace stoker::operators
