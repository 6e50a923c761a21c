#include <stoker/operators/random/beta_distribution.h>

#include <stoker/kernels/noise/distributions.h>

#include <cmath>

namespace stoker::operators {

BetaDistribution::Gamma::Gamma(double shape)
    : shape_(shape),
      scale_(shape + (shape < 1 ? 1 : 0) - 1.0 / 3),
      spread_(1 / std::sqrt(9 * scale_)) {}

double BetaDistribution::Gamma::attempt(double normal, uint32_t word) const {
  const double root = 1 + spread_ * normal;
  const double cube = root * root * root;
  const double square = normal * normal;
  const double u = (word + 0.5) * 0x1p-32;
  const bool is_accepted =
      cube > 0 && (u < 1 - 0.0331 * square * square ||
                   std::log(u) < square / 2 + scale_ * (1 - cube + std::log(cube)));
  return is_accepted ? scale_ * cube : 0;
}

double BetaDistribution::Gamma::draw_exponent(Rng& rng) const {
  return shape_ < 1 ? std::log(1 - rng.uniform()) / shape_ : 0;
}

double BetaDistribution::draw(Rng& rng) const {
  while (true) {
    const uint32_t radius_word = rng.next_u32();
    const auto normals = kernels::noise::normal_pair(radius_word, rng.next_u32());
    const double a = first_.attempt(normals.first, rng.next_u32());
    const double b = second_.attempt(normals.second, rng.next_u32());
    if (a > 0 && b > 0) {
      const double first_exponent = first_.draw_exponent(rng);
      const double gap = second_.draw_exponent(rng) - first_exponent;
      return a / (a + (gap == 0 ? b : b * std::exp(gap)));
    }
  }
}

}  // namespace stoker::operators
