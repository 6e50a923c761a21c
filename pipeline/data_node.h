#pragma once

#include <memory>

namespace stoker {

struct Node;

/// One output of one operator call. It keeps alive the part of the graph that computes it.
class DataNode {
 public:
  DataNode(std::shared_ptr<const Node> producer, int output)
      : producer_(std::move(producer)), output_(output) {}

  const std::shared_ptr<const Node>& producer() const { return producer_; }
  int output() const { return output_; }

 private:
  std::shared_ptr<const Node> producer_;
  int output_;
};

}  // namespace stoker
