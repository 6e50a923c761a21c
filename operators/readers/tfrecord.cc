#include <stoker/core/strings.h>
#include <stoker/core/warning.h>
#include <stoker/operators/define.h>
#include <stoker/operators/readers/path_patterns.h>
#include <stoker/operators/readers/shards/feature_spec.h>
#include <stoker/operators/readers/shards/record_set.h>
#include <stoker/operators/readers/shards/tfrecord_file.h>

namespace stoker::operators {

struct TfRecordReader : ReaderArguments {
  std::vector<std::string> path;
  std::vector<std::string> index_path;
  std::vector<std::string> features;

  static void describe(Schema<TfRecordReader>& schema) {
    using Self = TfRecordReader;
    schema
        .doc(
            "Reads `tf.train.Example` records from TFRecord files, and verifies their "
            "checksums.\n\n"
            "Files may be compressed with gzip or zlib. A string is a list of uint8, and several "
            "strings are padded with zeros to the longest. As in DALI, a feature that a record "
            "lacks is an empty tensor, unless it is a single number of shape (), which takes its "
            "default.")
        .required_arg("path", &Self::path,
                      "The files, as paths or URLs. Each may be a pattern, such as \"train-*\".")
        .arg("index_path", &Self::index_path,
             "One of DALI's index files for each file. Without them the files are scanned.")
        .required_arg("features", &Self::features,
                      "In Python, a dict from names to `tfrecord.FixedLenFeature` or "
                      "`tfrecord.VarLenFeature`; the result is a dict with the same keys. In C++, "
                      "a text for each output, such as \"image/encoded:string[]\", "
                      "\"boxes:float32[-1,4]\" or \"label:int64[]=-1\".")
        .hints({"use_o_direct"});
    ReaderArguments::describe(schema);
  }

  void validate() {
    check_shard_paths("path", path);
    require(!features.empty() && features.size() <= OperatorSchema::kMaxInputs,
            "'features' must have from 1 to ", OperatorSchema::kMaxInputs, " entries");
    specs_.assign(features.begin(), features.end());
  }

  void prepare() {
    const std::vector<std::string> locations = expand_path_patterns("path", path);
    records_.open(*this, locations, expand_index_paths("index_path", index_path, locations.size()),
                  kTfRecordFormat);
    warn_of_unknown_features();
  }

  int output_count() const { return static_cast<int>(features.size()); }

  std::vector<TensorSpec> infer() const {
    std::vector<TensorSpec> outputs(specs_.size());
    std::ranges::transform(specs_, outputs.begin(), &FeatureSpec::tensor_spec);
    return outputs;
  }

  int64_t size() const { return records_.size(); }

  void read(Sample& sample, int64_t index) const {
    const RecordSet::Record record = records_.find(index);
    sample.set_source(record.describe());
    record.shard.check(record.span);
    // In storage, so that an image can be decoded where it lies.
    const std::string_view example = read_tfrecord(
        record.shard, record.span.offset, sample.storage().allocate<char>(record.span.size));
    std::vector<ExampleFeature> found(specs_.size());
    for_each_feature(example, [&](std::string_view name, const ExampleFeature& feature) {
      for (size_t output = 0; output < specs_.size(); ++output) {
        found[output] = specs_[output].name() == name ? feature : found[output];
      }
    });
    for (int output = 0; output < output_count(); ++output) {
      specs_[output].write(found[output], sample, output);
    }
  }

 private:
  /// A misspelt name would otherwise give empty tensors, or defaults, without a word.
  void warn_of_unknown_features() const {
    constexpr int64_t kRecordsTried = 8;
    constexpr size_t kMostNamesShown = 32;
    std::vector<std::string> unseen(specs_.size());
    std::ranges::transform(specs_, unseen.begin(), &FeatureSpec::name);
    std::vector<std::string> seen;
    for (int64_t tried = 0; tried < std::min(kRecordsTried, size()) && !unseen.empty(); ++tried) {
      const RecordSet::Record record =
          records_.find(tried * size() / std::min(kRecordsTried, size()));
      try {
        record.shard.check(record.span);
        std::string room(record.span.size, '\0');
        for_each_feature(
            read_tfrecord(record.shard, record.span.offset, room),
            [&](std::string_view name, const ExampleFeature&) {
              std::erase(unseen, name);
              if (seen.size() < kMostNamesShown && std::ranges::count(seen, excerpt(name)) == 0) {
                seen.push_back(excerpt(name));
              }
            });
      } catch (const DataError&) {
        continue;  // It is reported when its turn comes.
      }
    }
    if (!unseen.empty() && !seen.empty()) {
      warn({concat("readers.tfrecord: none of the records tried has the feature ",
                   excerpt(unseen.front()), ". They have ", seen)});
    }
  }

  std::vector<FeatureSpec> specs_;
  RecordSet records_;
};

template OperatorSchema schema_of<TfRecordReader>(std::string_view);

}  // namespace stoker::operators
