#pragma once

#include <string>

namespace stoker::operators {

/// The path of the file in which the distribution under `root` keeps its certificate authorities,
/// or null. A libcurl that was built on another distribution, as the wheel's was, cannot know it.
const char* find_certificate_bundle(const std::string& root = "");

}  // namespace stoker::operators
