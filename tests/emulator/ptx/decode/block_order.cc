#include "emulator/ptx/decode/block_order.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace stoker::emulator::ptx {
namespace {

/// Bourdoncle's weak topological order: Tarjan's search for cycles, repeated inside each cycle.
class WeakTopologicalOrder {
 public:
  explicit WeakTopologicalOrder(const std::vector<BasicBlock>& blocks)
      : blocks_(blocks), numbers_(blocks.size(), kUnvisited) {
    visit(0);
    std::ranges::reverse(order_);
  }

  const std::vector<uint32_t>& order() const { return order_; }

 private:
  static constexpr uint32_t kUnvisited = 0;
  static constexpr uint32_t kPlaced = std::numeric_limits<uint32_t>::max();

  /// The lowest number of an unplaced block that the targets of `block` lead to.
  uint32_t visit_targets(uint32_t block) {
    uint32_t lowest = kPlaced;
    for (const uint32_t target : blocks_[block].targets) {
      lowest = std::min(lowest, numbers_[target] == kUnvisited ? visit(target) : numbers_[target]);
    }
    return lowest;
  }

  uint32_t visit(uint32_t block) {
    stack_.push_back(block);
    const uint32_t number = numbers_[block] = ++visits_;
    if (const uint32_t lowest = visit_targets(block); lowest < number) {
      return lowest;
    }
    // What is above it on the stack is the loop that it heads, to be ordered without it.
    for (; stack_.back() != block; stack_.pop_back()) {
      numbers_[stack_.back()] = kUnvisited;
    }
    stack_.pop_back();
    numbers_[block] = kPlaced;
    visit_targets(block);
    order_.push_back(block);
    return kPlaced;
  }

  const std::vector<BasicBlock>& blocks_;
  std::vector<uint32_t> numbers_;
  std::vector<uint32_t> stack_;
  std::vector<uint32_t> order_;
  uint32_t visits_ = 0;
};

}  // namespace

void order_blocks(std::vector<BasicBlock>& blocks) {
  const std::vector<uint32_t> order = WeakTopologicalOrder(blocks).order();
  std::vector<uint32_t> places(blocks.size());
  std::vector<BasicBlock> sorted;
  for (const uint32_t block : order) {
    places[block] = sorted.size();
    sorted.push_back(std::move(blocks[block]));
  }
  for (BasicBlock& block : sorted) {
    for (uint32_t& target : block.targets) {
      target = places[target];
    }
  }
  blocks = std::move(sorted);
}

}  // namespace stoker::emulator::ptx
