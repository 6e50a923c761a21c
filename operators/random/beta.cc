#include <stoker/operators/define.h>
#include <stoker/operators/random/beta_distribution.h>
#include <stoker/operators/random/draws.h>

#include <cmath>

namespace stoker::operators {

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
    const BetaDistribution distribution(first_shape, second_shape);
    Rng rng = sample.rng();
    fill_with_draws(sample.output(0, shape_for(sample)), [&] { return distribution.draw(rng); });
  }

 private:
  static void check(float first, float second) {
    require(first > 0 && second > 0 && std::isfinite(first) && std::isfinite(second),
            "'alpha' and 'beta' must be positive and finite, but are ", first, " and ", second);
  }
};

template OperatorSchema schema_of<RandomBeta>(std::string_view);

}  // namespace stoker::operators
