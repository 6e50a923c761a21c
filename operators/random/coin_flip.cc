#include <stoker/operators/define.h>
#include <stoker/operators/random/draws.h>

namespace stoker::operators {
namespace {

double checked_probability(double probability) {
  require(probability >= 0 && probability <= 1, "'probability' must be from 0 to 1, but is ",
          probability);
  return probability;
}

}  // namespace

struct RandomCoinFlip : Draws {
  PerSample<double> probability = 0.5;
  DType dtype = DType::Int32;

  static void describe(Schema<RandomCoinFlip>& schema) {
    schema.doc("Draws 1 with a given probability, and otherwise 0.")
        .arg("probability", &RandomCoinFlip::probability, "The chance of a 1, from 0 to 1.")
        .arg("dtype", &RandomCoinFlip::dtype, "The type of the output.");
    Draws::describe(schema);
  }

  void validate() const {
    Draws::validate();
    checked_probability(probability.constant());
  }

  auto infer(const InputSpecs& inputs) const { return infer_spec(inputs, dtype); }

  void run(Sample& sample) const {
    const double chance = checked_probability(probability(sample));
    Rng rng = sample.rng();
    fill_with_draws(sample.output(0, shape_for(sample)), [&] { return rng.uniform() < chance; });
  }
};

template OperatorSchema schema_of<RandomCoinFlip>(std::string_view);

}  // namespace stoker::operators
