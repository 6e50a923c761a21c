#include <stoker/operators/define.h>
#include <stoker/operators/random/draws.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace stoker::operators {
namespace {

constexpr double kProbabilitySumTolerance = 1e-4;

/// Writes the running sums of `probabilities`, which it checks, to `sums`.
void accumulate(std::span<const double> probabilities, std::span<double> sums) {
  double sum = 0;
  for (size_t index = 0; index < probabilities.size(); ++index) {
    require(probabilities[index] >= 0, "'p' must hold probabilities from 0 to 1, but entry ", index,
            " is ", probabilities[index]);
    sum += probabilities[index];
    sums[index] = sum;
  }
  require(std::abs(sum - 1) < kProbabilitySumTolerance, "'p' must sum to 1, but sums to ", sum,
          ". Divide it by its sum");
}

uint64_t count_choices(const ConstTensorView& choices) {
  if (choices.shape.rank() > 0) {
    require(choices.shape[0] > 0, "there is nothing to choose from in an input of shape ",
            choices.shape);
    return choices.shape[0];
  }
  require(choices.get<int64_t>(0) > 0, "the number of choices must be positive, but is ",
          choices.get<int64_t>(0));
  return choices.get<uint64_t>(0);
}

/// The axes of the draws, then those of one choice.
Shape output_shape(Shape draws, const Shape& choices) {
  require(draws.rank() + choices.rank() - 1 <= kMaxRank, "drawing shape ", draws,
          " from an input of ", choices.rank(), " axes would give more than ", kMaxRank, " axes");
  for (int axis = 1; axis < choices.rank(); ++axis) {
    draws.push_back(choices[axis]);
  }
  return draws;
}

Layout output_layout(int draws_rank, const Layout& choices) {
  if (choices.empty() || draws_rank > 1) {
    return {};
  }
  return choices.names().substr(1 - draws_rank);
}

}  // namespace

struct RandomChoice : Draws {
  static constexpr int kShapeLikeInput = 1;

  PerSample<std::vector<double>> p;

  static void describe(Schema<RandomChoice>& schema) {
    schema
        .doc(
            "Picks entries of its input at random, with replacement. The output has the input's "
            "type, and the axes of `shape` followed by those of one entry.")
        .input("a", "The choices, along the first axis. A single integer n stands for 0 to n - 1.")
        .arg("p", &RandomChoice::p,
             "The probability of each choice. They must sum to 1, and by default are equal.");
    Draws::describe(schema);
  }

  void validate() {
    Draws::validate();
    if (p.given() && p.is_constant()) {
      constant_sums_.resize(p.constant().size());
      accumulate(p.constant(), constant_sums_);
    }
  }

  std::optional<TensorSpec> infer(const InputSpecs& inputs) const {
    const TensorSpec& choices = inputs[0];
    require(choices.rank() > 0 || is_integer(choices.dtype),
            "a single number is taken as the number of choices, so it must be an integer, but is ",
            choices.dtype, ". To choose among values, pass a list");
    const std::optional<Shape> draws = infer_shape(inputs, kShapeLikeInput);
    if (!draws) {
      return std::nullopt;
    }
    return TensorSpec{choices.dtype, output_shape(*draws, choices.shape),
                      output_layout(draws->rank(), choices.layout)};
  }

  void run(Sample& sample) const {
    const ConstTensorView choices = sample.input(0);
    const uint64_t count = count_choices(choices);
    const std::span<const double> sums = running_sums(sample);
    require(!p.given() || sums.size() == count, "'p' has ", sums.size(), " entries, but there are ",
            count, " choices");

    Rng rng = sample.rng();
    const auto pick = [&]() -> uint64_t {
      if (!p.given()) {
        return rng.below(count);
      }
      return std::ranges::upper_bound(sums, rng.uniform() * sums.back()) - sums.begin();
    };
    const TensorView out =
        sample.output(0, output_shape(shape_for(sample, kShapeLikeInput), choices.shape));
    if (choices.shape.rank() == 0) {
      fill_with_draws(out, pick);
      return;
    }
    const size_t entry_bytes = choices.size_bytes() / count;
    if (!p.given()) {
      fill_with_picks(out.bytes(), choices.bytes(), entry_bytes, rng);
      return;
    }
    for (auto rest = out.bytes(); !rest.empty(); rest = rest.subspan(entry_bytes)) {
      std::memcpy(rest.data(), choices.data + pick() * entry_bytes, entry_bytes);
    }
  }

 private:
  std::span<const double> running_sums(Sample& sample) const {
    if (p.is_constant()) {
      return constant_sums_;
    }
    const std::span<const double> probabilities = p(sample);
    const auto sums = sample.cpu().scratchpad().allocate<double>(std::ssize(probabilities));
    accumulate(probabilities, sums);
    return sums;
  }

  std::vector<double> constant_sums_;
};

template OperatorSchema schema_of<RandomChoice>(std::string_view);

}  // namespace stoker::operators
