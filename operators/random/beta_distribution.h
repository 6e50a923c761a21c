#pragma once

#include <stoker/core/random.h>

namespace stoker::operators {

/// The first's share of the sum of two gamma numbers.
class BetaDistribution {
 public:
  /// Both must be positive and finite.
  BetaDistribution(float alpha, float beta) : first_(alpha), second_(beta) {}

  /// A number from 0 to 1.
  double draw(Rng& rng) const;

 private:
  /// A gamma distribution, for the method of Marsaglia and Tsang (2000).
  class Gamma {
   public:
    explicit Gamma(double shape);

    /// A number's first factor, or in at most 5% of the attempts, 0.
    double attempt(double normal, uint32_t word) const;

    /// The logarithm of its second factor, which for a small shape would underflow.
    double draw_exponent(Rng& rng) const;

   private:
    double shape_;
    double scale_;
    double spread_;
  };

  Gamma first_;
  Gamma second_;
};

}  // namespace stoker::operators
