#pragma once

#include <string>
#include <string_view>

// A location is a path of this machine, or a URL that starts with http://, https:// or s3://.

namespace stoker::operators {

bool is_remote(std::string_view location);

/// Whether reads have the latency of a network: it is remote, or on a network file system.
bool is_slow(const std::string& location);

/// Throws `ArgumentError`, naming `argument`, for a NUL byte, a password or an unknown scheme.
void check_location(std::string_view argument, const std::string& location);

/// One that later changes of the working directory do not move. "" is the working directory.
std::string absolute_location(const std::string& location);

/// `path` itself if it is remote, or absolute and `folder` is local: what a server lists must not
/// name a local file. Otherwise it is a plain path below `folder`, which is escaped where a URL
/// needs that.
std::string join_location(const std::string& folder, std::string_view path);

/// The path that a tool on Windows meant by it.
std::string with_slashes(std::string path);

/// The folder that holds it.
std::string parent_location(const std::string& location);

/// Its last part, without a URL's query.
std::string_view file_name_of(std::string_view location);

/// What messages and `source_info` call it. A URL's query may hold a signature, and is left out.
std::string_view public_name(std::string_view location);

/// `text` with all but letters, digits, `-._~` and the bytes of `kept` written as `%XX`.
std::string percent_encode(std::string_view text, std::string_view kept = {});

}  // namespace stoker::operators
