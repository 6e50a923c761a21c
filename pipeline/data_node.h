#pragma once

#include <memory>
#include <source_location>

namespace stoker {

struct Node;

/// One output of one operator call. It keeps alive the part of the graph that computes it.
class DataNode {
 public:
  DataNode(std::shared_ptr<const Node> producer, int output)
      : producer_(std::move(producer)), output_(output) {}

  const std::shared_ptr<const Node>& producer() const { return producer_; }
  int output() const { return output_; }

  bool is_on_gpu() const;
  /// This value on the pipeline's GPU, where the operators that take it then run.
  DataNode gpu(std::source_location where = std::source_location::current()) const;
  /// This value on the host.
  DataNode cpu(std::source_location where = std::source_location::current()) const;

 private:
  std::shared_ptr<const Node> producer_;
  int output_;
};

}  // namespace stoker
