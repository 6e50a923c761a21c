#include <stoker/operators/define.h>
#include <stoker/pipeline/sample_batch.h>

#include <numeric>

namespace stoker::operators {

struct BatchPermutation {
  bool allow_repetitions = false;
  bool no_fixed_points = false;

  static void describe(Schema<BatchPermutation>& schema) {
    schema
        .doc(
            "Gives each sample the index of a sample of its batch, as an int32 scalar, such that "
            "every order is equally likely. It is drawn after bad samples have been skipped, so it "
            "fits a short batch too.")
        .random()
        .arg("allow_repetitions", &BatchPermutation::allow_repetitions,
             "Draw each index independently, so that some repeat and others are left out.")
        .arg("no_fixed_points", &BatchPermutation::no_fixed_points,
             "Give no sample its own index, unless it is alone in its batch.");
  }

  TensorSpec infer() const { return {DType::Int32}; }

  void run(SampleBatch& batch) const {
    const std::span<int32_t> indices = batch.storage().allocate<int32_t>(batch.size());
    batch.with_sample(0, [&](Sample& first) { draw(indices, first.rng()); });
    for (int index = 0; index < batch.size(); ++index) {
      batch.with_sample(index, [&](Sample& sample) {
        sample.output(0, {}).values<int32_t>()[0] = indices[index];
      });
    }
  }

 private:
  void draw(std::span<int32_t> indices, Rng rng) const {
    const size_t size = indices.size();
    const bool must_move = no_fixed_points && size > 1;
    if (allow_repetitions) {
      const size_t least_step = must_move ? 1 : 0;
      for (size_t index = 0; index < size; ++index) {
        const size_t step = least_step + rng.below(size - least_step);
        indices[index] = static_cast<int32_t>((index + step) % size);
      }
      return;
    }
    // At least a third of all orders have no fixed point.
    while (!shuffle(indices, must_move, rng)) {
    }
  }

  /// Gives up at the first fixed point if there must be none.
  static bool shuffle(std::span<int32_t> indices, bool must_move, Rng& rng) {
    std::iota(indices.begin(), indices.end(), 0);
    for (int index = 0; index < std::ssize(indices); ++index) {
      std::swap(indices[index], indices[index + rng.below(indices.size() - index)]);
      if (must_move && indices[index] == index) {
        return false;
      }
    }
    return true;
  }
};

template OperatorSchema schema_of<BatchPermutation>(std::string_view);

}  // namespace stoker::operators
