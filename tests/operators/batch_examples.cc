#include "operators/examples.h"

namespace stoker::testing {

Examples batch_examples() {
  return {
      {"per_frame", [](In x) { return fn("per_frame", x.matrix, {{"replace", true}}); }},
  };
}

}  // namespace stoker::testing
