#include "operators/examples.h"

namespace stoker::testing {

Examples detection_examples() { return {}; }

}  // namespace stoker::testing
