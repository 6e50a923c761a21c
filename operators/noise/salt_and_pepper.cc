#include <stoker/kernels/copy/copy_task.h>
#include <stoker/kernels/noise/noise.h>
#include <stoker/operators/define.h>
#include <stoker/operators/noise/noisy_data.h>
#include <stoker/operators/tensor/exact_values.h>

#include <cmath>

namespace stoker::operators {

struct SaltAndPepperNoise : NoisyData {
  PerSample<float> prob = 0.05F;
  PerSample<float> salt_vs_pepper = 0.5F;
  PerSample<double> salt_val;
  PerSample<double> pepper_val;
  bool per_channel = false;

  static void describe(Schema<SaltAndPepperNoise>& schema) {
    using Self = SaltAndPepperNoise;
    schema.doc("Sets random pixels to one of two values, salt or pepper.")
        .arg("prob", &Self::prob, "The chance that a pixel is replaced.")
        .arg("salt_vs_pepper", &Self::salt_vs_pepper, "The chance that it then gets salt.")
        .arg("salt_val", &Self::salt_val,
             "By default the dtype's largest integer, or 1.0. Integers drop its fraction.")
        .arg("pepper_val", &Self::pepper_val,
             "By default the dtype's lowest integer, or -1.0. Integers drop its fraction.")
        .arg("per_channel", &Self::per_channel,
             "Draw for each channel of a pixel apart. The channels lie along the axis C, or "
             "along the last axis if there is no layout.");
    NoisyData::describe(schema);
  }

  void validate() const { check(prob.constant(), salt_vs_pepper.constant()); }

  TensorSpec infer(const TensorSpec& in) const {
    const TensorSpec out = NoisyData::infer(in);
    element_bits(salt_val.constant(), in.dtype, "'salt_val'");
    element_bits(pepper_val.constant(), in.dtype, "'pepper_val'");
    return out;
  }

  void run(Sample& sample) const {
    const double chance = prob(sample);
    const double salt_share = salt_vs_pepper(sample);
    check(chance, salt_share);
    const ConstTensorView in = sample.input(0);
    const TensorView out = sample.output(0, in.shape);
    const auto draws_below = [](double share) {
      return static_cast<uint32_t>(std::round(share * kernels::SaltAndPepperTask::kDraws));
    };
    const kernels::SaltAndPepperTask task{
        {out.data, out.dtype, around_channels(in.shape, sample.input_spec(0).layout)},
        sample.rng().next_u64(),
        draws_below(chance * salt_share),
        draws_below(chance),
        salt_val.given() ? element_bits(salt_val(sample), in.dtype, "'salt_val'")
                         : extreme_bits(1, in.dtype),
        pepper_val.given() ? element_bits(pepper_val(sample), in.dtype, "'pepper_val'")
                           : extreme_bits(-1, in.dtype)};
    sample.submit(kernels::CopyTask{in, out});
    sample.submit(task);
  }

 private:
  static void check(double chance, double salt_share) {
    require(chance >= 0 && chance <= 1, "'prob' must be from 0 to 1, but is ", chance);
    require(salt_share >= 0 && salt_share <= 1, "'salt_vs_pepper' must be from 0 to 1, but is ",
            salt_share);
  }

  static uint64_t element_bits(double value, DType dtype, std::string_view what) {
    const double kept = is_integer(dtype) ? std::trunc(value) : value;
    alignas(uint64_t) std::array<std::byte, sizeof(uint64_t)> element{};
    convert_exactly({reinterpret_cast<const std::byte*>(&kept), DType::Float64, {}},
                    {element.data(), dtype, {}}, what, Fractions::Round);
    return std::bit_cast<uint64_t>(element);
  }

  static uint64_t extreme_bits(double sign, DType dtype) {
    alignas(uint64_t) std::array<std::byte, sizeof(uint64_t)> element{};
    TensorView{element.data(), dtype, {}}.set(0, is_integer(dtype) ? sign * HUGE_VAL : sign);
    return std::bit_cast<uint64_t>(element);
  }

  /// The elements before, along and after the axis whose elements share a draw.
  Shape around_channels(const Shape& shape, const Layout& layout) const {
    const int axis = layout.empty() ? shape.rank() - 1 : layout.find('C');
    if (per_channel || axis < 0 || shape.volume() == 0) {
      return {shape.volume(), 1, 1};
    }
    return {shape.slice(0, axis).volume(), shape[axis],
            shape.slice(axis + 1, shape.rank()).volume()};
  }
};

template OperatorSchema schema_of<SaltAndPepperNoise>(std::string_view);

}  // namespace stoker::operators
