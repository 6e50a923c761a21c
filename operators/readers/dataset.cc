#include <stoker/core/hash.h>
#include <stoker/operators/define.h>
#include <stoker/pipeline/reader_arguments.h>

namespace stoker::operators {

struct DatasetReader : ReaderArguments {
  static constexpr OperatorKind kKind = OperatorKind::External;

  int64_t sample_count = 0;
  int num_outputs = 1;
  std::optional<Tensor> labels;
  std::string identity;

  static void describe(Schema<DatasetReader>& schema) {
    schema.doc("Reads the samples of a dataset that Python holds.")
        .required_arg("_size", &DatasetReader::sample_count, "The number of samples.")
        .arg("num_outputs", &DatasetReader::num_outputs, "The number of values in a sample.")
        .arg("labels", &DatasetReader::labels, "Each sample's class, as int64.")
        .arg("fingerprint", &DatasetReader::identity, "Tells it from other datasets of its size.")
        .arg("_class_names", &DatasetReader::class_names, "The name of each label.");
    ReaderArguments::describe(schema);
  }

  void validate() const {
    require(sample_count > 0, "the dataset is empty");
    require(num_outputs > 0, "'num_outputs' must be at least 1, but is ", num_outputs);
    if (labels) {
      require(labels->dtype() == DType::Int64 && labels->shape() == Shape{sample_count},
              "the labels have the shape ", labels->shape(), ", but the dataset has ", sample_count,
              " samples; give 'labels' with one class for each");
    }
  }

  void prepare() {
    fingerprint = derive_key(static_cast<uint64_t>(sample_count), identity);
    if (labels) {
      label_of = [classes = *labels](int64_t index) { return classes.values<int64_t>()[index]; };
    }
  }

  int64_t size() const { return sample_count; }
  int output_count() const { return num_outputs; }
  std::vector<TensorSpec> infer() const { return {}; }
};

template OperatorSchema schema_of<DatasetReader>(std::string_view);

}  // namespace stoker::operators
