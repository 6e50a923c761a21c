#include <stoker/kernels/dsp/preemphasis.h>
#include <stoker/operators/define.h>

#include <cmath>

namespace stoker::operators {

enum class PreemphasisBorder { Zero, Clamp, Reflect };

static std::span<const EnumName> enum_names(PreemphasisBorder /*unused*/) {
  static constexpr EnumName kNames[] = {{PreemphasisBorder::Zero, "zero"},
                                        {PreemphasisBorder::Clamp, "clamp"},
                                        {PreemphasisBorder::Reflect, "reflect"}};
  return kNames;
}

struct PreemphasisFilter {
  PerSample<float> preemph_coeff = 0.97F;
  PreemphasisBorder border = PreemphasisBorder::Clamp;
  DType dtype = DType::Float32;

  static void describe(Schema<PreemphasisFilter>& schema) {
    using Self = PreemphasisFilter;
    schema
        .doc(
            "Strengthens high frequencies, by taking from each element a multiple of the one "
            "before it.")
        .gpu()
        .input("audio", "Of any dtype. All its elements are one signal, so downmix it first.")
        .arg("preemph_coeff", &Self::preemph_coeff, "The multiple.")
        .arg("border", &Self::border,
             "What stands before the first element: zero, itself for \"clamp\", or the second for "
             "\"reflect\".")
        .arg("dtype", &Self::dtype, "The output's dtype. Values are not rescaled to suit it.");
  }

  void validate() const { check_coefficient(preemph_coeff.constant()); }

  TensorSpec infer(const TensorSpec& in) const { return {dtype, in.shape}; }

  void run(Sample& sample) const {
    const ConstTensorView in = sample.input(0);
    const float coefficient = preemph_coeff(sample);
    check_coefficient(coefficient);
    const bool is_reflected = border == PreemphasisBorder::Reflect && in.size() > 1;
    const int before = border == PreemphasisBorder::Zero ? -1 : is_reflected ? 1 : 0;
    sample.submit(
        kernels::dsp::PreemphasisTask{in, coefficient, before, sample.output(0, in.shape)});
  }

 private:
  static void check_coefficient(float coefficient) {
    require(std::isfinite(coefficient), "'preemph_coeff' must be finite, but is ", coefficient);
  }
};

template OperatorSchema schema_of<PreemphasisFilter>(std::string_view);

}  // namespace stoker::operators
