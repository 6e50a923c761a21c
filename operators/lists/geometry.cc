#include <stoker/operators/lists/lists.h>

namespace stoker::operators {

const std::initializer_list<Builtin> kGeometryOperators = {};

std::vector<Builtin> geometry_operators() { return kGeometryOperators; }

}  // namespace stoker::operators
