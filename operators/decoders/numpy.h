#pragma once

#include <stoker/pipeline/operator.h>

namespace stoker::operators {

/// In place of `schema_of`, since the operator is a `ContentTypedOperator`.
OperatorSchema decode_numpy_schema(std::string_view name);

}  // namespace stoker::operators
