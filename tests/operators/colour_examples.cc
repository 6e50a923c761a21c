#include "operators/examples.h"

namespace stoker::testing {

Examples colour_examples() { return {}; }

}  // namespace stoker::testing
