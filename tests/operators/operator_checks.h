#pragma once

#include <stoker/operators/stoker.h>

#include <functional>

namespace stoker::testing {

/// The ragged inputs that an example can use. Their shapes change from batch to batch.
struct ExampleInputs {
  DataNode image;    ///< uint8, HWC, three channels, at least 8 by 8.
  DataNode matrix;   ///< float32, "ft", with 4 rows.
  DataNode encoded;  ///< A PNG file's bytes, at least 8 by 8.
  DataNode ratio;    ///< A float32 scalar from 0.2 to 0.8.
  DataNode flag;     ///< An int32 scalar, 0 or 1.
  /// A folder with two classes of files.
  std::string folder;
};

/// A small graph that ends in the operator under test.
using Example = std::function<DataNode(const ExampleInputs&)>;

inline constexpr int kExampleBatchSize = 5;

/// The files of `ExampleInputs::folder`, for as long as it exists.
class ExampleFolder {
 public:
  ExampleFolder();
  ExampleFolder(const ExampleFolder&) = delete;
  ExampleFolder& operator=(const ExampleFolder&) = delete;
  ~ExampleFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// Has every output of the example's last operator, each as `change` makes it, and every input
/// whether it is used or not.
Graph make_example_graph(const Example& example, const ExampleFolder& folder,
                         const std::function<DataNode(const DataNode&)>& change = std::identity());

/// Feeds such a graph. With `has_empty`, one sample of each ragged input has no elements.
void feed_examples(Pipeline& pipeline, int batch, bool has_empty);

/// Checks what must hold of every operator: the same output at any thread count, after other
/// batches and after serialization, and a result or a user's error for samples with no elements.
void check_operator(const Example& example);

}  // namespace stoker::testing
