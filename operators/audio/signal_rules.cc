#include <stoker/operators/audio/signal_rules.h>

#include <stoker/kernels/audio/clip.h>
#include <stoker/kernels/dsp/spectrum.h>

namespace stoker::operators::signal_rules {

void require_float32(const TensorSpec& in) {
  require(in.dtype == DType::Float32, "expected float32, but got ", in.dtype,
          "; decode the audio as float32, or use `cast`");
}

void require_one_channel(const Shape& shape) {
  const auto is_long = [](int64_t extent) { return extent != 1 && extent != kUnknownExtent; };
  require(shape.rank() > 0 && std::ranges::count_if(shape, is_long) <= 1,
          "expected one channel of audio, of shape (n,), (n, 1) or (1, n), but got ", shape,
          "; decode it with downmix=True, or pick a channel");
}

int resolve_axis(int axis, int rank) {
  require(axis >= -rank && axis < rank, "'axis' is ", axis, ", but the input has ", rank, " axes");
  return axis < 0 ? axis + rank : axis;
}

void require_fourier_length(std::string_view argument, int64_t length) {
  require(length >= 1 && length <= kernels::dsp::kMaxFourierLength, "'", argument,
          "' must be from 1 to ", kernels::dsp::kMaxFourierLength, ", but is ", length);
}

void require_power(int power) {
  require(power == 1 || power == 2,
          "'power' must be 1 for magnitudes or 2 for their squares, but is ", power);
}

TensorView limited_output(Sample& sample, const Shape& shape) {
  require(shape.volume() <= kernels::audio::kMaxSamples, "the output would have the shape ", shape,
          ", and the limit is ", kernels::audio::kMaxSamples, " elements; split the audio");
  return sample.output(0, shape);
}

}  // namespace stoker::operators::signal_rules
