#include <stoker/operators/storage/remote/s3_request.h>

#include <stoker/core/error.h>
#include <stoker/core/process.h>
#include <stoker/core/strings.h>
#include <stoker/operators/storage/location.h>
#include <stoker/operators/storage/remote/url.h>

#include <pugixml.hpp>

#include <mutex>

namespace stoker::operators {
namespace {

// S3 demands the body's SHA-256, which libcurl 7.88 does not send. This is that of no bytes.
constexpr const char* kEmptyBodyHeader =
    "x-amz-content-sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
constexpr size_t kLongestS3Word = 255;

/// By endpoint and bucket.
struct BucketRegions {
  std::mutex mutex;
  std::map<std::pair<std::string, std::string>, std::string> regions;
};

/// Whether it can stand in a URL as it is.
bool is_plain_word(std::string_view text) {
  return !text.empty() && text.size() <= kLongestS3Word && percent_encode(text) == text;
}

/// A region becomes part of a host's name, and may come from a server.
bool is_region(std::string_view text) {
  return is_plain_word(text) && text.find('.') == std::string::npos;
}

std::string s3_error_field(std::string_view body, const char* name) {
  pugi::xml_document document;
  document.load_buffer(body.data(), body.size());
  const std::string text = document.child("Error").child_value(name);
  return is_plain_word(text) ? text : std::string();
}

bool has_host_of_its_own(const S3Address& address) {
  const std::string& style = address.aws.addressing_style;
  // A name with a dot would not match the certificate.
  const bool can = address.bucket == lower_case(address.bucket) &&
                   address.bucket.find_first_of("._~") == std::string::npos;
  return can && (style == "virtual" || (style != "path" && address.aws.endpoint.empty()));
}

}  // namespace

S3Address s3_address(std::string_view location, AwsSettings aws) {
  location.remove_prefix(std::string_view("s3://").size());
  const std::string_view bucket = location.substr(0, location.find('/'));
  require(is_plain_word(bucket), excerpt(bucket),
          " cannot be the name of a bucket. Write s3://bucket/key");
  require(is_region(aws.region), "the AWS region is not a name such as us-east-1. Correct it");
  while (aws.endpoint.ends_with('/')) {
    aws.endpoint.pop_back();
  }
  const bool is_url = is_remote(aws.endpoint) && split_url(aws.endpoint) &&
                      aws.endpoint.find_first_of("@?#") == std::string::npos;
  require(aws.endpoint.empty() || is_url,
          "the S3 endpoint (AWS_ENDPOINT_URL, or a profile's endpoint_url) is not a URL such as "
          "https://host:9000, with no password or query. Correct it");
  const std::string_view key = location.substr(std::min(bucket.size() + 1, location.size()));
  return {std::move(aws), std::string(bucket), std::string(key), {}};
}

HttpRequest s3_request(const S3Address& address) {
  const AwsSettings& aws = address.aws;
  const std::string region = s3_region(address);
  HttpRequest request;
  request.url = !aws.endpoint.empty() ? aws.endpoint
                                      : concat("https://s3.", region, ".amazonaws.com",
                                               region.starts_with("cn-") ? ".cn" : "");
  const bool is_hosted = has_host_of_its_own(address);
  if (is_hosted) {
    request.url.insert(request.url.find("://") + 3, address.bucket + '.');
  } else {
    request.url += '/' + address.bucket;
  }
  // libcurl 7.88 signs the URL as it is given, so it must be in S3's canonical form.
  if (is_hosted || !address.key.empty()) {
    request.url += '/' + percent_encode(address.key, "/");
  }
  if (!address.query.empty()) {
    request.url += '?' + address.query;
  }
  request.keeps_dots = true;
  if (!aws.access_key.empty()) {
    request.signing_region = region;
    request.access_key = aws.access_key;
    request.secret_key = aws.secret_key;
    request.headers.emplace_back(kEmptyBodyHeader);
    if (!aws.session_token.empty()) {
      request.headers.push_back("x-amz-security-token: " + aws.session_token);
    }
  }
  return request;
}

bool learn_s3_region(const S3Address& address, std::string_view tried, const HttpHead& head,
                     std::string_view body) {
  const std::string region =
      head.bucket_region.empty() ? s3_error_field(body, "Region") : head.bucket_region;
  if (!is_region(region) || region == tried) {
    return false;
  }
  BucketRegions& known = per_process<BucketRegions>();
  const std::lock_guard lock(known.mutex);
  known.regions[{address.aws.endpoint, address.bucket}] = region;
  return true;
}

std::string s3_region(const S3Address& address) {
  BucketRegions& known = per_process<BucketRegions>();
  const std::lock_guard lock(known.mutex);
  const auto found = known.regions.find({address.aws.endpoint, address.bucket});
  return found == known.regions.end() ? address.aws.region : found->second;
}

std::string s3_error_code(std::string_view body) { return s3_error_field(body, "Code"); }

}  // namespace stoker::operators
