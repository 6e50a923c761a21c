#include <stoker/pipeline/node.h>
#include <stoker/pipeline/transfer.h>

namespace stoker {

bool DataNode::is_on_gpu() const { return producer_->is_on_gpu; }

DataNode DataNode::gpu(std::source_location where) const { return upload(*this, origin_of(where)); }

DataNode DataNode::cpu(std::source_location where) const {
  return download(*this, origin_of(where));
}

}  // namespace stoker
