#include <stoker/operators/lists/lists.h>

namespace stoker::operators {

const std::initializer_list<Builtin> kFilterOperators = {};

std::vector<Builtin> filter_operators() { return kFilterOperators; }

}  // namespace stoker::operators
