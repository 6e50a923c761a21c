#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace stoker::operators {

/// What the environment says about remote data. It is read anew for each file.
struct RemoteSettings {
  /// The most requests in flight.
  int connections = 0;
  int retries = 0;
  /// How long a connection or an answer may make no progress.
  std::chrono::milliseconds timeout{};

  /// Each of these is empty if there is none.
  std::string ca_file;
  std::string ca_folder;
  std::string netrc_file;
  std::string cache_folder;
  int64_t cache_bytes = 0;
};

/// A value that makes no sense is ignored, with a warning.
RemoteSettings read_remote_settings();

/// The first of the variables that is set and not empty, or an empty string.
std::string first_variable(std::initializer_list<const char*> names);

/// `path` with a leading `~/` replaced by the home folder. It is empty if there is no such folder.
std::string expand_home(const std::string& path);

/// Warns, unless this process has given the same warning here before.
void warn_once(const std::string& message);

}  // namespace stoker::operators
