#include "operators/examples.h"

namespace stoker::testing {

Examples signal_examples() { return {}; }

}  // namespace stoker::testing
