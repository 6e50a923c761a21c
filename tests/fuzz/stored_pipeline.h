#pragma once

#include <string>

#include "pipeline.pb.h"

// Serialized pipelines from the inside, as someone who forges one sees them.

namespace stoker::testing {

namespace format = stoker_format;

format::Pipeline unsealed(const std::string& serialized);

/// Puts the bytes of a `format::Pipeline` in an envelope with the right checksum.
std::string sealed(const std::string& contents);

/// On one line.
std::string summary(const format::Pipeline& pipeline);

}  // namespace stoker::testing
