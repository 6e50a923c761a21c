#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stoker::operators {

/// The paths that a server's index page at `url` links to inside its own folder: relative, decoded,
/// sorted, and with a slash after each folder. Throws `DataError` if it is no such page.
std::vector<std::string> parse_index_page(std::string_view html, const std::string& url);

}  // namespace stoker::operators
