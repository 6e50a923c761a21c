#include "operators/examples.h"

namespace stoker::testing {

Examples geometry_examples() { return {}; }

}  // namespace stoker::testing
