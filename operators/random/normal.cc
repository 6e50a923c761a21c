#include <stoker/kernels/noise/noise.h>
#include <stoker/operators/define.h>
#include <stoker/operators/random/draws.h>

#include <cmath>

namespace stoker::operators {
namespace {

void check_parameters(double mean, double stddev) {
  require(std::isfinite(mean), "'mean' must be finite, but is ", mean);
  require(std::isfinite(stddev) && stddev >= 0, "'stddev' must be finite and not negative, but is ",
          stddev);
}

}  // namespace

struct RandomNormal : Draws {
  PerSample<double> mean = 0.0;
  PerSample<double> stddev = 1.0;
  DType dtype = DType::Float32;

  static void describe(Schema<RandomNormal>& schema) {
    schema.doc("Draws from a normal distribution.")
        .arg("mean", &RandomNormal::mean, "The distribution's centre.")
        .arg("stddev", &RandomNormal::stddev, "The distribution's standard deviation.")
        .arg("dtype", &RandomNormal::dtype,
             "The type of the output. Integers are rounded, and saturate.");
    Draws::describe(schema);
  }

  void validate() const {
    Draws::validate();
    check_parameters(mean.constant(), stddev.constant());
  }

  auto infer(const InputSpecs& inputs) const { return infer_spec(inputs, dtype); }

  void run(Sample& sample) const {
    const double centre = mean(sample);
    const double spread = stddev(sample);
    check_parameters(centre, spread);
    Rng rng = sample.rng();
    const TensorView out = sample.output(0, shape_for(sample));
    // The vectorized kernel works in float32, and pays only for many values.
    if (dtype == DType::Float32 && out.size() >= 256 && std::abs(centre) + spread < 1e30) {
      std::ranges::fill(out.values<float>(), 0.0F);
      sample.submit(kernels::GaussianNoiseTask{out, out, rng.next_u64(), static_cast<float>(centre),
                                               static_cast<float>(spread)});
      return;
    }
    fill_with_draws(out, [&] { return centre + spread * rng.normal(); });
  }
};

template OperatorSchema schema_of<RandomNormal>(std::string_view);

}  // namespace stoker::operators
