#include <stoker/kernels/noise/distributions.h>
#include <stoker/operators/define.h>
#include <stoker/operators/random/draws.h>

#include <cmath>

namespace stoker::operators {
namespace {

/// A gamma distribution, for the method of Marsaglia and Tsang (2000).
class GammaDistribution {
 public:
  explicit GammaDistribution(double shape)
      : shape_(shape),
        scale_(shape + (shape < 1 ? 1 : 0) - 1.0 / 3),
        spread_(1 / std::sqrt(9 * scale_)) {}

  /// A number's first factor, or in at most 5% of the attempts, 0.
  double attempt(double normal, uint32_t word) const {
    const double root = 1 + spread_ * normal;
    const double cube = root * root * root;
    const double square = normal * normal;
    const double u = (word + 0.5) * 0x1p-32;
    const bool is_accepted =
        cube > 0 && (u < 1 - 0.0331 * square * square ||
                     std::log(u) < square / 2 + scale_ * (1 - cube + std::log(cube)));
    return is_accepted ? scale_ * cube : 0;
  }

  /// The logarithm of its second factor, which for a small shape would underflow.
  double draw_exponent(Rng& rng) const {
    return shape_ < 1 ? std::log(1 - rng.uniform()) / shape_ : 0;
  }

 private:
  double shape_;
  double scale_;
  double spread_;
};

/// The first's share of the sum of two gamma numbers.
double draw_beta(const GammaDistribution& first, const GammaDistribution& second, Rng& rng) {
  while (true) {
    const uint32_t radius_word = rng.next_u32();
    const auto normals = kernels::noise::normal_pair(radius_word, rng.next_u32());
    const double a = first.attempt(normals.first, rng.next_u32());
    const double b = second.attempt(normals.second, rng.next_u32());
    if (a > 0 && b > 0) {
      const double first_exponent = first.draw_exponent(rng);
      const double gap = second.draw_exponent(rng) - first_exponent;
      return a / (a + (gap == 0 ? b : b * std::exp(gap)));
    }
  }
}

}  // namespace

struct RandomBeta : Draws {
  PerSample<float> alpha = 1.0F;
  PerSample<float> beta = 1.0F;
  DType dtype = DType::Float32;

  static void describe(Schema<RandomBeta>& schema) {
    schema
        .doc(
            "Draws numbers from 0 to 1 from a beta distribution, whose mean is "
            "`alpha / (alpha + beta)`.")
        .arg("alpha", &RandomBeta::alpha, "The first shape parameter, which is positive.")
        .arg("beta", &RandomBeta::beta, "The second shape parameter, which is positive.")
        .arg("dtype", &RandomBeta::dtype, "The type of the output, which is floating.");
    Draws::describe(schema);
  }

  void validate() const {
    Draws::validate();
    check(alpha.constant(), beta.constant());
    require(is_floating(dtype), "'dtype' must be a floating type, but is ", dtype);
  }

  auto infer(const InputSpecs& inputs) const { return infer_spec(inputs, dtype); }

  void run(Sample& sample) const {
    const float first_shape = alpha(sample);
    const float second_shape = beta(sample);
    check(first_shape, second_shape);
    const GammaDistribution first(first_shape);
    const GammaDistribution second(second_shape);
    Rng rng = sample.rng();
    fill_with_draws(sample.output(0, shape_for(sample)),
                    [&] { return draw_beta(first, second, rng); });
  }

 private:
  static void check(float first, float second) {
    require(first > 0 && second > 0 && std::isfinite(first) && std::isfinite(second),
            "'alpha' and 'beta' must be positive and finite, but are ", first, " and ", second);
  }
};

template OperatorSchema schema_of<RandomBeta>(std::string_view);

}  // namespace stoker::operators
