#include <stoker/kernels/convert/convert.h>
#include <stoker/operators/define.h>
#include <stoker/operators/random/draws.h>
#include <stoker/operators/random/uniform_range.h>

namespace stoker::operators {
namespace {

void check_values(const ConstTensorView& values) {
  require(values.shape.rank() <= 1 && values.size() > 0,
          "'values' must be a list of at least one number, but has shape ", values.shape);
}

void fill_from_values(const TensorView& out, const ConstTensorView& values, Rng& rng,
                      Scratchpad& scratchpad) {
  const TensorView picked = scratchpad.tensor(values.dtype, out.shape);
  fill_with_picks(picked.bytes(), values.bytes(), size_of(values.dtype), rng);
  kernels::convert(picked, out);
}

}  // namespace

struct RandomUniform : Draws {
  PerSample<std::vector<double>> range = std::vector{-1.0, 1.0};
  PerSample<Tensor> values;
  DType dtype = DType::Float32;

  static void describe(Schema<RandomUniform>& schema) {
    schema.doc("Draws uniformly from a range, or from a list of values.")
        .arg("range", &RandomUniform::range,
             "The low and high ends, read as float64. A floating-point `dtype` never gives the "
             "high end, unless it is also the low one. An integer `dtype` gives each of its values "
             "in the range equally often, both ends included.")
        .arg("values", &RandomUniform::values,
             "A list to pick from instead of `range`. For an integer `dtype` they are rounded, and "
             "saturate.")
        .arg("dtype", &RandomUniform::dtype, "The type of the output.");
    Draws::describe(schema);
  }

  void validate() const {
    Draws::validate();
    require(!range.given() || !values.given(), "give 'range' or 'values', not both");
    check_uniform_range(range.constant(), dtype);
    if (values.given() && values.is_constant()) {
      check_values(values.constant().view());
    }
  }

  auto infer(const InputSpecs& inputs) const { return infer_spec(inputs, dtype); }

  void run(Sample& sample) const {
    Rng rng = sample.rng();
    if (values.given()) {
      const ConstTensorView list = values(sample);
      check_values(list);
      fill_from_values(sample.output(0, shape_for(sample)), list, rng, sample.cpu().scratchpad());
    } else {
      const std::span<const double> ends = range(sample);
      check_uniform_range(ends, dtype);
      fill_uniformly(sample.output(0, shape_for(sample)), ends[0], ends[1], rng);
    }
  }
};

template OperatorSchema schema_of<RandomUniform>(std::string_view);

}  // namespace stoker::operators
