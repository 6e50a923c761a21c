#include <stoker/kernels/copy/copy_task.h>
#include <stoker/kernels/noise/noise.h>
#include <stoker/operators/define.h>
#include <stoker/operators/noise/noisy_data.h>

#include <cmath>

namespace stoker::operators {

struct ShotNoise : NoisyData {
  PerSample<float> factor = 20.0F;

  static void describe(Schema<ShotNoise>& schema) {
    schema
        .doc(
            "Imitates a sensor that counts photons. Each element `x` becomes `factor` times a "
            "Poisson number with the mean `max(x / factor, 0)`.")
        .arg("factor", &ShotNoise::factor,
             "What one photon adds to an element. More is noisier, and 0 changes nothing.");
    NoisyData::describe(schema);
  }

  void validate() const { check(factor.constant()); }

  void run(Sample& sample) const {
    const float step = factor(sample);
    check(step);
    const ConstTensorView in = sample.input(0);
    const TensorView out = sample.output(0, in.shape);
    if (step == 0) {
      sample.submit(kernels::CopyTask{in, out});
    } else {
      sample.submit(kernels::ShotNoiseTask{in, out, sample.rng().next_u64(), step});
    }
  }

 private:
  static void check(float step) {
    require(std::isfinite(step), "'factor' must be finite, but is ", step);
  }
};

template OperatorSchema schema_of<ShotNoise>(std::string_view);

}  // namespace stoker::operators
