#pragma once

#include <stoker/operators/storage/download.h>

// All that the rest of Stoker knows of http(s):// and s3://.
//
// What is wrong with one file (it is missing, empty, too large, or has changed) is a `DataError`.
// What would fail for every file (no route, no permission, retries used up) is an `Error`, which no
// `on_error` policy skips. Each message names the file by its `public_name`.

namespace stoker::operators {

/// Asks the server, and waits for its answer.
FileVersion remote_version(const std::string& location);

/// Returns at once, and never throws: a failure goes to the download.
void start_remote_download(const std::shared_ptr<Download>& download);

/// The files at any depth below a remote folder, in any order. They are plain relative paths, as
/// `join_location` takes them. A folder that is known to be empty ends in a slash.
std::vector<std::string> list_remote_tree(const std::string& location);

}  // namespace stoker::operators
