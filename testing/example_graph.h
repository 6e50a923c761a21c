#pragma once

#include <stoker/testing/example.h>

namespace stoker::testing {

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

}  // namespace stoker::testing
