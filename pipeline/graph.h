#pragma once

#include <stoker/pipeline/data_node.h>

#include <cstdint>
#include <span>
#include <vector>

namespace stoker {

/// The nodes that a pipeline runs, in topological order, and its outputs.
struct Graph {
  struct Entry {
    std::shared_ptr<const Node> node;
    /// Counts the calls of one random operator. With the operator's name it is the id that keys
    /// the node's random numbers.
    uint32_t draw_index = 0;
  };

  std::vector<Entry> entries;
  std::vector<DataNode> outputs;

  /// The nodes that `outputs` need, and those of `others` that are marked `preserve`. The rest of
  /// `others` are pruned, but only after ids are given, so that leaving a random node unused does
  /// not change what the remaining ones draw.
  static Graph collect(std::vector<DataNode> outputs, std::span<const DataNode> others = {});
};

}  // namespace stoker
