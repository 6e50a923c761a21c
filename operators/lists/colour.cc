#include <stoker/operators/lists/lists.h>

namespace stoker::operators {

const std::initializer_list<Builtin> kColourOperators = {};

std::vector<Builtin> colour_operators() { return kColourOperators; }

}  // namespace stoker::operators
