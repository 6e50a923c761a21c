#include <stoker/operators/lists/lists.h>

namespace stoker::operators {

const std::initializer_list<Builtin> kDetectionOperators = {};

std::vector<Builtin> detection_operators() { return kDetectionOperators; }

}  // namespace stoker::operators
