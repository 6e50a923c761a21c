#pragma once

#include <stoker/operators/storage/remote/aws_settings.h>
#include <stoker/operators/storage/remote/http.h>

namespace stoker::operators {

/// An object, or a query about a bucket.
struct S3Address {
  AwsSettings aws;
  std::string bucket;
  /// Not escaped.
  std::string key;
  /// Escaped, and sorted by name, as the signature needs it.
  std::string query;
};

/// Splits an s3:// location. Throws `ArgumentError` if its bucket or the settings cannot be valid.
S3Address s3_address(std::string_view location, AwsSettings aws);

/// Goes to the region in which the bucket was last seen, or else to that of the settings.
HttpRequest s3_request(const S3Address& address);

/// Notes the region that a refusal names. Returns whether it is another than `tried`.
bool learn_s3_region(const S3Address& address, std::string_view tried, const HttpHead& head,
                     std::string_view body);

/// The region of the next request.
std::string s3_region(const S3Address& address);

/// The code in an error's body, such as "NoSuchKey", or an empty string. The rest of a body may
/// repeat credentials, and is never shown.
std::string s3_error_code(std::string_view body);

}  // namespace stoker::operators
