#include <stoker/operators/define.h>
#include <stoker/operators/image/image_layout.h>
#include <stoker/operators/paste/canvas.h>
#include <stoker/operators/paste/paste_regions.h>
#include <stoker/pipeline/sample_batch.h>

namespace stoker::operators {

struct MultiPaste : PasteRegions {
  PerSample<std::vector<int64_t>> in_ids;
  PerSample<std::vector<int64_t>> output_size;
  std::optional<DType> dtype;

  static void describe(Schema<MultiPaste>& schema) {
    schema.doc("Puts regions of several images on a canvas of zeros, later ones on top.")
        .gpu()
        .input("images", "\"HWC\" or \"FHWC\". Without `in_ids`, each input gives one region.")
        .variadic()
        .arg("in_ids", &MultiPaste::in_ids,
             "For each region, the index in the only input's batch of the image that it is from.")
        .arg("output_size", &MultiPaste::output_size,
             "The canvas's height and width. By default the images', which must be equal. A third "
             "value is ignored, so an image's shape serves.")
        .arg("dtype", &MultiPaste::dtype, "The output's dtype. By default, the input's.");
    describe_regions(schema);
  }

  void validate() const {
    validate_regions();
    if (output_size.given() && output_size.is_constant()) {
      check_size(output_size.constant());
    }
  }

  bool needs_batch() const { return in_ids.given(); }

  TensorSpec infer(const InputSpecs& inputs) const {
    require(!in_ids.given() || inputs.size() == 1, "'in_ids' picks from one input, but there are ",
            inputs.size(), "; leave it out to take a region from each");
    const TensorSpec& first = inputs[0];
    TensorSpec out{dtype.value_or(first.dtype), first.shape, layout_of(first)};
    for (int index = 1; index < inputs.size(); ++index) {
      require(layout_of(inputs[index]) == out.layout && inputs[index].dtype == first.dtype,
              "input ", index, " is ", inputs[index].dtype, " ", layout_of(inputs[index]),
              ", but input 0 is ", first.dtype, " ", out.layout, "; make them alike");
    }
    for (int axis = 0; axis < 2 && output_size.given(); ++axis) {
      out.shape[out.rank() - 3 + axis] =
          output_size.is_constant() ? output_size.constant()[axis] : kUnknownExtent;
    }
    check_canvas_size(out.shape);
    return out;
  }

  void run(Sample& sample) const {
    const auto sources = sample.cpu().scratchpad().allocate<ConstTensorView>(sample.input_count());
    for (int index = 0; index < sample.input_count(); ++index) {
      sources[index] = sample.input(index);
    }
    paste(sample, sources);
  }

  void run(SampleBatch& batch) const {
    const TensorList& images = batch.input(0);
    const Shape& shared = images.spec().shape;
    require(output_size.given() || shared.slice(images.rank() - 3, images.rank() - 1).is_known(),
            "the images of the batch differ in size; give 'output_size'");
    batch.for_each_sample([&](Sample& sample, int) {
      const std::span<const int64_t> ids = in_ids(sample);
      const auto sources = sample.cpu().scratchpad().allocate<ConstTensorView>(std::ssize(ids));
      std::ranges::transform(ids, sources.begin(), [&](int64_t id) {
        require(id >= 0 && id < images.size(), "'in_ids' must be from 0 to ", images.size() - 1,
                " for this batch, but has ", id);
        return images[static_cast<int>(id)].view();
      });
      paste(sample, sources);
    });
  }

 private:
  static Layout layout_of(const TensorSpec& in) {
    const Layout layout = image_layout_of(in, {"HWC", "FHWC"});
    require(layout == "HWC" || layout == "FHWC", "the layout must be \"HWC\" or \"FHWC\", but is ",
            layout, "; transpose or reshape the input");
    return layout;
  }

  static void check_size(std::span<const int64_t> size) {
    require((size.size() == 2 || size.size() == 3) && size[0] >= 0 && size[1] >= 0,
            "'output_size' must be a height and a width that are not negative, but is ", size);
  }

  Shape canvas_shape(Sample& sample, std::span<const ConstTensorView> sources) const {
    const auto resized = [&](Shape shape) {
      if (output_size.given()) {
        const std::span<const int64_t> size = output_size(sample);
        check_size(size);
        std::ranges::copy(size.first(2), shape.end() - 3);
      }
      return shape;
    };
    const Shape shape = resized(sources.empty() ? sample.input_shape(0) : sources[0].shape);
    for (const ConstTensorView& source : sources) {
      require(resized(source.shape) == shape, "images of the shapes ", sources[0].shape, " and ",
              source.shape,
              " cannot share a canvas; they need equal frames and channels, and equal sizes unless "
              "'output_size' is given");
    }
    check_canvas_size(shape);
    return shape;
  }

  void paste(Sample& sample, std::span<const ConstTensorView> sources) const {
    alignas(8) static constexpr std::array<std::byte, 8> kZero{};
    const TensorView out = sample.output(0, canvas_shape(sample, sources));
    const ConstTensorView zero = sample.to_device({kZero.data(), out.dtype, {}});
    const int64_t count = std::ssize(sources);
    const Layout& layout = sample.output_spec(0).layout;
    for_each_frame(sample, frame_count(layout, out.shape), [&](const Frame& frame) {
      const TensorView canvas = frame.of(out);
      const auto layers = sample.storage().allocate<kernels::PastedLayer>(count + 1);
      layers[0] = {{zero.data, zero.dtype, canvas.shape, {0, 0, 0}}, {0, 0, 0}};
      for (int64_t index = 0; index < count; ++index) {
        layers[index + 1] = region(frame, index, count, frame.of(sources[index]), canvas.shape);
      }
      frame.submit(kernels::LayersTask{layers, canvas});
    });
  }
};

template OperatorSchema schema_of<MultiPaste>(std::string_view);

}  // namespace stoker::operators
