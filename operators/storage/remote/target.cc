#include <stoker/operators/storage/remote/target.h>

#include <stoker/core/error.h>
#include <stoker/operators/storage/location.h>
#include <stoker/operators/storage/remote/url.h>

namespace stoker::operators {

RemoteTarget remote_target(const std::string& location, std::string_view verb) {
  RemoteTarget target;
  target.failure = concat("cannot ", verb, " \"", public_name(location), "\": ");
  target.settings = read_remote_settings();
  if (!location.starts_with("s3://")) {
    target.url = escape_url(location);
    return target;
  }
  try {
    target.s3 = s3_address(location, read_aws_settings());
  } catch (const ArgumentError& error) {
    throw ArgumentError(target.failure, error.what());
  }
  if (!target.s3->aws.ca_file.empty()) {
    target.settings.ca_file = target.s3->aws.ca_file;
  }
  return target;
}

}  // namespace stoker::operators
