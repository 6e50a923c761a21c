#pragma once

#include <string>
#include <vector>

namespace stoker::operators {

/// What the index pages of an http(s) folder and of those below it link to, relative to it. The
/// folders are among them, each with a slash.
std::vector<std::string> list_web_tree(const std::string& location);

}  // namespace stoker::operators
