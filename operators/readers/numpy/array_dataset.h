#pragma once

#include <stoker/operators/readers/file_table.h>
#include <stoker/operators/readers/numpy/array_file.h>
#include <stoker/pipeline/tensor_spec.h>

namespace stoker::operators {

/// Numbers the samples of some NumPy files, and finds out what they have in common.
class ArrayDataset {
 public:
  struct Options {
    std::vector<std::string> keys;
    /// Without it, the files must agree in theirs.
    std::optional<DType> dtype;
    /// A sample is an index of an array's first axis, rather than a file.
    bool has_rows = false;
    bool has_regions = false;
    /// Samples will be fetched before they are read, so their place in a file must be known.
    bool is_read_ahead = false;
  };

  /// Which file a sample is in, and which row if it is one.
  struct Place {
    int64_t file = 0;
    int64_t row = 0;
  };

  /// `paths` are relative to `root`. Reads as few headers as the options allow. A bad file is a
  /// `DataError` here only if its rows must be counted, or if no file near the start is good.
  ArrayDataset(std::string root, FileTable paths, Options options);

  int64_t size() const { return options_.has_rows ? first_rows_.back() : paths_.size(); }
  /// One for each key, with the extents that all samples are known to share.
  const std::vector<TensorSpec>& specs() const { return model_.specs; }
  uint64_t fingerprint() const;

  Place place(int64_t index) const;
  std::string location(int64_t file) const;
  /// Whether it is best to read each file in one piece, with no look at its header first.
  bool reads_whole_files() const { return model_.is_read_whole; }

  /// Null unless it was opened at the start.
  const ArrayFile* opened(int64_t file) const {
    return files_.empty() ? nullptr : files_[file].get();
  }
  ArrayFile open(int64_t file) const;

  /// The shape of one of an array's samples. Throws `DataError` unless it fits the output's spec.
  Shape sample_shape(int output, const NpyHeader& header) const;

 private:
  /// The file that the others must be like.
  struct Model {
    std::string name;
    std::vector<TensorSpec> specs;
    bool is_read_whole = false;
    bool is_empty = false;
  };

  void with_file_name(int64_t file, FunctionRef<void()> use) const;
  Model model_of(const ArrayFile& arrays) const;
  Model find_model() const;
  void open_all();
  void count_rows();

  std::string root_;
  FileTable paths_;
  Options options_;
  std::vector<std::unique_ptr<ArrayFile>> files_;
  /// Each file's first sample, and then the size.
  std::vector<int64_t> first_rows_;
  Model model_;
};

}  // namespace stoker::operators
