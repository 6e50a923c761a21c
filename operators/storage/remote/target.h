#pragma once

#include <stoker/operators/storage/remote/s3_request.h>
#include <stoker/operators/storage/remote/settings.h>

namespace stoker::operators {

/// Something to ask a server for, with all the settings that apply to it.
struct RemoteTarget {
  /// How each message about it begins, as in `cannot read "s3://a/b": `.
  std::string failure;
  RemoteSettings settings;
  /// One of these two is given.
  std::string url;
  std::optional<S3Address> s3;
};

/// Throws `ArgumentError` if the location or the settings cannot be used. `verb` is for messages.
RemoteTarget remote_target(const std::string& location, std::string_view verb);

}  // namespace stoker::operators
