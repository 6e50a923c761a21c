#include <stoker/operators/lists/lists.h>

namespace stoker::operators {

const std::initializer_list<Builtin> kBatchOperators = {
    {"batch_permutation", schema_of<struct BatchPermutation>},
    {"cutmix", schema_of<struct Cutmix>},
    {"element_extract", schema_of<struct ElementExtract>},
    {"mixup", schema_of<struct Mixup>},
    {"per_frame", schema_of<struct PerFrame>},
    {"permute_batch", schema_of<struct PermuteBatch>},
    {"sequence_rearrange", schema_of<struct SequenceRearrange>},
};

std::vector<Builtin> batch_operators() { return kBatchOperators; }

}  // namespace stoker::operators
