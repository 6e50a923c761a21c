#include <stoker/operators/define.h>
#include <stoker/operators/math/normalize_arguments.h>
#include <stoker/pipeline/sample_batch.h>

namespace stoker::operators {
namespace {

// A batch of samples smaller than this may well stay in cache until it is used.
constexpr int64_t kLargeSampleBytes = 65536;

bool bypasses_cache(const Sample& sample, const TensorView& out) {
  return sample.output_is_kept(0) && out.size_bytes() >= kLargeSampleBytes;
}

}  // namespace

struct Normalize : NormalizeArguments {
  static void describe(Schema<Normalize>& schema) {
    schema
        .doc(
            "Makes each element `scale * (element - mean) / stddev + shift`, or `shift` where the "
            "deviation is 0. Statistics that are not given are computed, in float64.")
        .input("input", "Any tensor.")
        .in_place()
        .gpu();
    describe_axes(schema,
                  "The axes that the statistics are taken over. By default, all along which no "
                  "given `mean` or `stddev` varies.");
    schema
        .arg("batch", &Normalize::batch,
             "Take the statistics over all samples, whose other axes must then agree.")
        .arg("mean", &Normalize::mean,
             "A number, or a tensor that broadcasts to the input or has just the axes that are not "
             "in `axes`. A computed deviation is taken about it.")
        .arg("stddev", &Normalize::stddev, "The standard deviation, in the forms of `mean`.")
        .arg("ddof", &Normalize::ddof,
             "A computed variance divides by the number of elements less this, and is 0 if none "
             "are left.")
        .arg("epsilon", &Normalize::epsilon, "Is added to the variance, computed or given.")
        .arg("scale", &Normalize::scale, "Multiplies the normalized values.")
        .arg("shift", &Normalize::shift, "Is added last.")
        .arg("dtype", &Normalize::dtype, "Of the output. Integers are rounded and saturated.");
  }

  void run(Sample& sample) const {
    kernels::NormalizeTask one = task(sample);
    const auto in = sample.storage().allocate<ConstTensorView>(1);
    const auto out = sample.storage().allocate<TensorView>(1);
    in[0] = sample.input(0);
    out[0] = sample.output(0, in[0].shape);
    one.in = in;
    one.out = out;
    one.bypass_cache = bypasses_cache(sample, out[0]);
    sample.submit(one);
  }

  void run(SampleBatch& samples) const {
    const auto shapes = samples.cpu().scratchpad().allocate<Shape>(samples.size());
    const auto in = samples.storage().allocate<ConstTensorView>(samples.size());
    const auto out = samples.storage().allocate<TensorView>(samples.size());
    for (int index = 0; index < samples.size(); ++index) {
      in[index] = samples.input(0)[index].view();
      shapes[index] = in[index].shape;
    }
    samples.reserve_output(0, shapes);

    kernels::NormalizeTask all;
    for (int index = 0; index < samples.size(); ++index) {
      samples.with_sample(index, [&](Sample& sample) {
        const kernels::NormalizeTask one = task(sample);
        out[index] = sample.output(0, shapes[index]);
        if (index == 0) {
          all = one;
          all.bypass_cache = bypasses_cache(sample, out[index]);
        }
        require(one.kept == all.kept, "with batch=True, samples may differ only along the axes ",
                "that are reduced, but sample 0 has shape ", shapes[0], " and sample ", index,
                " has shape ", shapes[index], "; reduce those axes too, or pad the samples");
      });
    }
    all.in = in;
    all.out = out;
    samples.submit(all);
  }
};

template OperatorSchema schema_of<Normalize>(std::string_view);

}  // namespace stoker::operators
