#pragma once

#include <map>
#include <string>
#include <string_view>

namespace stoker::operators {

/// What the standard AWS variables and profile files say. Whatever they leave open is empty.
struct AwsSettings {
  std::string access_key;
  std::string secret_key;
  std::string session_token;
  std::string region;
  std::string endpoint;
  /// "path", "virtual" or anything else for the default.
  std::string addressing_style;
  std::string ca_file;
};

/// Throws `ArgumentError` for settings that cannot be used. No message has any of their values but
/// a profile's name.
AwsSettings read_aws_settings();

/// A nested setting, such as `addressing_style` below `s3 =`, has the key "s3.addressing_style".
using AwsSection = std::map<std::string, std::string>;
using AwsSections = std::map<std::string, AwsSection>;

/// Parses an AWS credentials or config file, whose `path` is for messages.
AwsSections parse_aws_file(std::string_view text, std::string_view path);

}  // namespace stoker::operators
