#include <stoker/pipeline/graph.h>
#include <stoker/pipeline/node.h>

#include <map>

namespace stoker {
namespace {

using NodesBySerial = std::map<uint64_t, std::shared_ptr<const Node>>;

void add_with_ancestors(NodesBySerial& nodes, const DataNode& root) {
  std::vector<const DataNode*> unvisited{&root};
  while (!unvisited.empty()) {
    const std::shared_ptr<const Node>& node = unvisited.back()->producer();
    unvisited.pop_back();
    if (nodes.emplace(node->serial, node).second) {
      for (const DataNode& input : node->inputs) {
        unvisited.push_back(&input);
      }
      if (node->guard) {
        unvisited.push_back(&*node->guard);
      }
    }
  }
}

}  // namespace

Graph Graph::collect(std::vector<DataNode> outputs, std::span<const DataNode> others) {
  NodesBySerial all;
  NodesBySerial live;
  for (const DataNode& output : outputs) {
    add_with_ancestors(all, output);
    add_with_ancestors(live, output);
  }
  for (const DataNode& other : others) {
    add_with_ancestors(all, other);
    if (other.producer()->preserve) {
      add_with_ancestors(live, other);
    }
  }

  Graph graph;
  std::map<const OperatorSchema*, std::map<uint64_t, uint32_t>> draw_indices;
  for (const auto& [serial, node] : all) {
    uint32_t draw_index = 0;
    if (node->schema->is_random) {
      auto& groups = draw_indices[node->schema];
      draw_index = groups.emplace(node->draw_group, groups.size()).first->second;
    }
    if (live.contains(serial)) {
      graph.entries.push_back({node, draw_index});
    }
  }
  graph.outputs = std::move(outputs);
  return graph;
}

}  // namespace stoker
