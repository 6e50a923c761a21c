#include <stoker/kernels/paste/erase.h>
#include <stoker/operators/define.h>
#include <stoker/operators/paste/fill_argument.h>

namespace stoker::operators {

struct SpecAugment : FillArgument {
  static constexpr int kMostMasks = kernels::LayersTask::kMostOnGpu / 2;

  PerSample<int> freq_masks = 2;
  PerSample<int> max_freq_width = 27;
  PerSample<int> time_masks = 2;
  PerSample<int> max_time_width = 100;
  PerSample<float> max_time_share = 1.0F;
  bool fill_with_mean = false;
  Layout layout;

  static void describe(Schema<SpecAugment>& schema) {
    schema
        .doc(
            "Masks random bands of frequencies and spans of time, as in SpecAugment (Park et al., "
            "2019). Each width is uniform from 0 to its greatest, and masks may overlap.")
        .gpu()
        .random()
        .input("spectrograms", "With the axes f and t in their layout, or in `layout`.")
        .arg("layout", &SpecAugment::layout,
             "Names the axes of an input with no layout, such as the output of `mel_filter_bank` "
             "or `to_decibels`: \"ft\", or \"tf\" if `spectrogram` was given that.")
        .arg("freq_masks", &SpecAugment::freq_masks, "How many bands to mask.")
        .arg("max_freq_width", &SpecAugment::max_freq_width, "The most bins in a band.")
        .arg("time_masks", &SpecAugment::time_masks, "How many spans to mask.")
        .arg("max_time_width", &SpecAugment::max_time_width, "The most frames in a span.")
        .arg("max_time_share", &SpecAugment::max_time_share,
             "A further limit on a span, as a share of the sample's length.")
        .arg("fill_value", &SpecAugment::fill_value, kFillDoc)
        .arg("fill_with_mean", &SpecAugment::fill_with_mean,
             "Fill with the sample's mean before masking instead.");
  }

  void validate() const {
    // A node's constant is the default.
    check_masks("freq", freq_masks.constant(), max_freq_width.constant());
    check_masks("time", time_masks.constant(), max_time_width.constant());
    check_share(max_time_share.constant());
    require(!fill_with_mean || !fill_value.given(),
            "give 'fill_value' or 'fill_with_mean', not both");
  }

  TensorSpec infer(TensorSpec spec) const {
    if (spec.layout.empty()) {
      // A guess would mask the wrong axes, and nothing would show it.
      require(!layout.empty(),
              R"(the input has no layout to say which axis is time; pass layout="ft" for )"
              R"((frequency, time), as `spectrogram` gives by default, or layout="tf")");
      require(layout.size() == spec.rank(), "'layout' is ", layout, ", but the input has ",
              spec.rank(), " axes");
      spec.layout = layout;
    }
    require(layout.empty() || layout == spec.layout, "'layout' is ", layout,
            ", but the input's is ", spec.layout, "; leave it out");
    require(spec.layout.contains('f') && spec.layout.contains('t'),
            "the input must have the axes f and t, as \"ft\" and \"tf\" do, but has ", spec.rank(),
            " axes and the layout ", spec.layout, "; name them with fn.reshape");
    check_fill(spec);
    return spec;
  }

  void run(Sample& sample) const {
    const int bands = freq_masks(sample);
    const int spans = time_masks(sample);
    check_masks("freq", bands, max_freq_width(sample));
    check_masks("time", spans, max_time_width(sample));
    check_share(max_time_share(sample));

    const ConstTensorView in = sample.input(0);
    const int frequency = sample.output_spec(0).layout.find('f');
    const int time = sample.output_spec(0).layout.find('t');
    const int64_t longest = std::min<int64_t>(
        max_time_width(sample),
        static_cast<int64_t>(max_time_share(sample) * static_cast<float>(in.shape[time])));
    const std::span<Box> masks = sample.storage().allocate<Box>(bands + spans);
    Rng rng = sample.rng();
    for (int index = 0; index < bands + spans; ++index) {
      masks[index] = index < bands ? draw_mask(rng, in.shape, frequency, max_freq_width(sample))
                                   : draw_mask(rng, in.shape, time, longest);
    }
    // Bands go on top if they are whole rows, so that they are not cut up.
    if (frequency < time) {
      std::ranges::reverse(masks);
    }
    kernels::EraseTask task{.in = in, .out = sample.output(0, in.shape), .regions = masks};
    if (fill_with_mean) {
      task.fill = kernels::EraseFill::Mean;
    } else {
      task.values = fill_view(sample, in.shape);
    }
    sample.submit(task);
  }

 private:
  static void check_masks(std::string_view kind, int count, int width) {
    require(count >= 0 && count <= kMostMasks, "'", kind, "_masks' must be from 0 to ", kMostMasks,
            ", but is ", count);
    require(width >= 0, "'max_", kind, "_width' must not be negative, but is ", width);
  }

  static void check_share(float share) {
    require(share >= 0 && share <= 1, "'max_time_share' must be from 0 to 1, but is ", share);
  }

  static Box draw_mask(Rng& rng, const Shape& whole, int axis, int64_t widest) {
    Box mask = Box::whole(whole);
    mask.shape[axis] = static_cast<int64_t>(rng.below(std::min(widest, whole[axis]) + 1));
    mask.start[axis] = static_cast<int64_t>(rng.below(whole[axis] - mask.shape[axis] + 1));
    return mask;
  }
};

template OperatorSchema schema_of<SpecAugment>(std::string_view);

}  // namespace stoker::operators
