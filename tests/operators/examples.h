#pragma once

#include <map>

#include "operators/operator_checks.h"

namespace stoker::testing {

/// At least one example for each operator, by its name.
using Examples = std::multimap<std::string, Example>;
using In = const ExampleInputs&;

Examples copy_examples();
Examples image_examples();
Examples shape_and_value_examples();
Examples source_examples();
Examples statistics_examples();

}  // namespace stoker::testing
