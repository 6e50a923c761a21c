#pragma once

#include <string>
#include <vector>

namespace stoker::operators {

/// The absolute locations that `patterns` stand for, in their order.
///
/// Braces hold a range of numbers, as in "shard-{000..127}.tar", or alternatives, as in "{a,b}".
/// Then `*`, `?` and `[...]` in the last part match the files that are there, in bytewise order. A
/// pattern that is the name of a local file stands for just that. Throws `ArgumentError`, naming
/// `argument`, if a wildcard matches nothing or there are more than a million.
std::vector<std::string> expand_path_patterns(std::string_view argument,
                                              const std::vector<std::string>& patterns);

}  // namespace stoker::operators
