#include <stoker/kernels/noise/noise.h>
#include <stoker/operators/define.h>
#include <stoker/operators/noise/noisy_data.h>

#include <cmath>

namespace stoker::operators {

struct GaussianNoise : NoisyData {
  PerSample<float> mean = 0.0F;
  PerSample<float> stddev = 1.0F;

  static void describe(Schema<GaussianNoise>& schema) {
    schema.doc("Adds a normal number to each element. Integers are rounded, and saturate.")
        .arg("mean", &GaussianNoise::mean, "The mean of what is added.")
        .arg("stddev", &GaussianNoise::stddev, "The standard deviation of what is added.");
    NoisyData::describe(schema);
  }

  void validate() const { check(mean.constant(), stddev.constant()); }

  void run(Sample& sample) const {
    const float centre = mean(sample);
    const float spread = stddev(sample);
    check(centre, spread);
    const ConstTensorView in = sample.input(0);
    sample.submit(kernels::GaussianNoiseTask{in, sample.output(0, in.shape),
                                             sample.rng().next_u64(), centre, spread});
  }

 private:
  static void check(float centre, float spread) {
    require(std::isfinite(centre) && std::isfinite(spread),
            "'mean' and 'stddev' must be finite, but are ", centre, " and ", spread);
  }
};

template OperatorSchema schema_of<GaussianNoise>(std::string_view);

}  // namespace stoker::operators
