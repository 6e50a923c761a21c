#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stoker::operators {

/// The paths that a server's index page at `url` links to inside its own folder: relative, decoded,
/// sorted, and with a slash after each folder. Throws `DataError` if it is no such page.
std::vector<std::string> parse_index_page(std::string_view html, const std::string& url);

/// Whether it is a page that a server makes, rather than one that may hide what is there.
bool looks_like_index(std::string_view html);

}  // namespace stoker::operators
