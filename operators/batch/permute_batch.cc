#include <stoker/kernels/copy/copy_task.h>
#include <stoker/operators/define.h>
#include <stoker/pipeline/sample_batch.h>

namespace stoker::operators {

struct PermuteBatch {
  PerSample<std::vector<int64_t>> indices;

  static void describe(Schema<PermuteBatch>& schema) {
    schema.doc("Replaces each sample by a copy of the one at an index of its batch.")
        .gpu()
        .input("data", "Any tensor.")
        .required_arg("indices", &PermuteBatch::indices,
                      "A list with an index for each sample of the batch, or a node of scalars "
                      "such as `batch_permutation` gives. An index may repeat.");
  }

  TensorSpec infer(const TensorSpec& in) const { return in; }

  void run(SampleBatch& batch) const {
    const int size = batch.size();
    require(!indices.is_constant() || std::ssize(indices.constant()) == size, "'indices' has ",
            indices.constant().size(), " entries, but the batch has ", size,
            " samples; give one for each, or use batch_permutation, which fits any batch");
    batch.for_each_sample([&](Sample& sample, int position) {
      const int64_t index = index_for(sample, position);
      require(index >= 0 && index < size, "'indices' has ", index, ", but the batch has ", size,
              " samples; use an index from 0 to ", size - 1);
      const Tensor& chosen = batch.input(0)[static_cast<int>(index)];
      sample.submit(kernels::CopyTask{chosen.view(), sample.output(0, chosen.shape())});
      if (chosen.source()) {
        sample.set_source(*chosen.source());
      }
    });
  }

 private:
  int64_t index_for(Sample& sample, int position) const {
    const std::span<const int64_t> list = indices(sample);
    if (indices.is_constant()) {
      return list[position];
    }
    require(list.size() == 1, "as a node, 'indices' must have one number for each sample, but has ",
            list.size());
    return list[0];
  }
};

template OperatorSchema schema_of<PermuteBatch>(std::string_view);

}  // namespace stoker::operators
