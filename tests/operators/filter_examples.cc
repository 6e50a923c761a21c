#include "operators/examples.h"

namespace stoker::testing {

Examples filter_examples() { return {}; }

}  // namespace stoker::testing
