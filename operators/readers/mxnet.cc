#include <stoker/operators/define.h>
#include <stoker/operators/readers/path_patterns.h>
#include <stoker/operators/readers/shards/record_set.h>
#include <stoker/operators/readers/shards/recordio_file.h>
#include <stoker/operators/readers/shards/scan.h>

namespace stoker::operators {

struct MxNetReader : ReaderArguments {
  std::vector<std::string> path;
  std::vector<std::string> index_path;

  static void describe(Schema<MxNetReader>& schema) {
    schema
        .doc(
            "Reads images and labels from MXNet RecordIO files.\n\n"
            "Records with labels but no data, in which face-recognition datasets keep the ranges "
            "of their identities, are not samples.")
        .output("contents", "The record's data, as uint8.")
        .output("labels", "Its one or more labels, as float32.")
        .required_arg("path", &MxNetReader::path,
                      "The .rec files, as paths or URLs. Each may be a pattern.")
        .arg("index_path", &MxNetReader::index_path,
             "The .idx file of each. Without them the files are scanned.");
    ReaderArguments::describe(schema);
  }

  void validate() const { check_shard_paths("path", path); }

  void prepare() {
    const std::vector<std::string> locations = expand_path_patterns("path", path);
    // DALI takes one index for the files laid end to end. A scan finds the same records.
    const bool is_joint = index_path.size() == 1 && path.size() > 1;
    records_.open(*this, locations,
                  is_joint ? std::vector<std::string>()
                           : expand_index_paths("index_path", index_path, locations.size()),
                  kRecordIoFormat);
    if (is_joint) {
      check_joint_index(index_path[0], size());
    }
  }

  static std::vector<TensorSpec> infer() {
    return {{DType::UInt8, {kUnknownExtent}}, {DType::Float32, {kUnknownExtent}}};
  }

  int64_t size() const { return records_.size(); }

  void read(Sample& sample, int64_t index) const {
    const RecordSet::Record record = records_.find(index);
    sample.set_source(record.describe());
    record.shard.check(record.span);
    const ImageRecord image = read_image_record(record.shard, record.span.offset,
                                                sample.storage().allocate<char>(record.span.size));
    sample.output_constant(0, {reinterpret_cast<const std::byte*>(image.data.data()),
                               DType::UInt8,
                               {std::ssize(image.data)}});
    std::ranges::copy(image.labels,
                      sample.output(1, {std::ssize(image.labels)}).values<float>().begin());
  }

 private:
  static void check_joint_index(const std::string& location, int64_t samples) {
    int64_t lines = 0;
    for_each_index_line(read_whole_file(location), [&](auto /*fields*/) { ++lines; });
    require(lines >= samples, "the one index for all files lists ", lines,
            " records, but they hold ", samples,
            ". If it is stale, leave it out; to read a part of the data, use 'indices'");
  }

  RecordSet records_;
};

template OperatorSchema schema_of<MxNetReader>(std::string_view);

}  // namespace stoker::operators
