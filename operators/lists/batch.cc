#include <stoker/operators/lists/lists.h>

namespace stoker::operators {

const std::initializer_list<Builtin> kBatchOperators = {
    {"per_frame", schema_of<struct PerFrame>},
};

std::vector<Builtin> batch_operators() { return kBatchOperators; }

}  // namespace stoker::operators
