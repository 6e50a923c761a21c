#include <stoker/operators/lists/lists.h>

namespace stoker::operators {

const std::initializer_list<Builtin> kFilterOperators = {
    {"erase", schema_of<struct Erase>},
    {"experimental.filter", schema_of<struct Filter>},
    {"gaussian_blur", schema_of<struct GaussianBlur>},
    {"grid_mask", schema_of<struct GridMask>},
    {"laplacian", schema_of<struct Laplacian>},
    {"multi_paste", schema_of<struct MultiPaste>},
    {"paste", schema_of<struct Paste>},
    {"random_erasing", schema_of<struct RandomErasing>},
    {"spec_augment", schema_of<struct SpecAugment>},
};

std::vector<Builtin> filter_operators() { return kFilterOperators; }

}  // namespace stoker::operators
