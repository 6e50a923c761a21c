// Nothing here sends a request. What does is tested in Python, against servers on loopback.

#include <gmock/gmock.h>
#include <stoker/operators/storage/remote/certificates.h>
#include <stoker/operators/storage/remote/index_page.h>
#include <stoker/operators/storage/remote/s3_listing.h>

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "support/mutations.h"

namespace stoker::operators {
namespace {

using ::testing::ElementsAre;

constexpr const char* kAwsConfig = R"(# Comment
[default]
region = eu-west-1

[profile  "my work"] ; Comment
  Region=ap-south-1
  services = local
  s3 =
    addressing_style = path
  aws_access_key_id = id
  aws_secret_access_key = se=cr:et

[services local]
s3 =
  endpoint_url = http://127.0.0.1:1
)";

constexpr const char* kIndexPage =
    "<html><!-- <a href=no> --><a href=\"../\">Up</a><A class='x' HREF='b%20c/'>b</A>"
    "<a href=a&amp;&#x732B;&#233;&#128512;&x;.jpg><script><a href=no></script>"
    "<a href=\"/d/e.jpg?raw\"><a href=\"http://host.invalid/d/f\"><a href=\"//other.invalid/d/g\">";

constexpr const char* kS3Page =
    "<?xml version=\"1.0\"?><ListBucketResult><EncodingType>url</EncodingType>"
    "<IsTruncated>true</IsTruncated><NextContinuationToken>a+b</NextContinuationToken>"
    "<Contents><Key>a+b%2B%C3%A9%</Key></Contents>"
    "<CommonPrefixes><Prefix>c%2F</Prefix></CommonPrefixes></ListBucketResult>";

std::string s3_url(std::string_view location, const AwsSettings& settings) {
  return s3_request(s3_address(location, settings)).url;
}

TEST(S3Request, BuildsTheUrlsThatAwsDocuments) {
  EXPECT_EQ(s3_url("s3://data/a b/c+é~.jpg", {.region = "eu-west-1"}),
            "https://data.s3.eu-west-1.amazonaws.com/a%20b/c%2B%C3%A9~.jpg");
  EXPECT_EQ(s3_url("s3://data", {.region = "cn-north-1"}),
            "https://data.s3.cn-north-1.amazonaws.com.cn/");
  EXPECT_EQ(s3_url("s3://my.data/a", {.region = "us-east-1"}),
            "https://s3.us-east-1.amazonaws.com/my.data/a");
  EXPECT_EQ(s3_url("s3://data/a", {.region = "us-east-1", .addressing_style = "path"}),
            "https://s3.us-east-1.amazonaws.com/data/a");
  EXPECT_EQ(s3_url("s3://data/a", {.region = "auto", .endpoint = "http://host.invalid:9000/"}),
            "http://host.invalid:9000/data/a");
  EXPECT_EQ(
      s3_url("s3://data/a",
             {.region = "auto", .endpoint = "https://host.invalid", .addressing_style = "virtual"}),
      "https://data.host.invalid/a");
}

TEST(S3Request, RefusesWhatWouldChangeTheHost) {
  EXPECT_THROW(s3_url("s3://a#b/c", {.region = "us-east-1"}), ArgumentError);
  EXPECT_THROW(s3_url("s3:///c", {.region = "us-east-1"}), ArgumentError);
  EXPECT_THROW(s3_url("s3://a/c", {.region = "host.invalid/"}), ArgumentError);
  for (const char* endpoint : {"host.invalid:9000", "ftp://host.invalid", "http://a:b@c.invalid"}) {
    EXPECT_THROW(s3_url("s3://a/c", {.region = "auto", .endpoint = endpoint}), ArgumentError);
  }
  const S3Address address = s3_address("s3://moved/c", {.region = "us-east-1"});
  EXPECT_FALSE(learn_s3_region(address, "us-east-1", {.bucket_region = "host.invalid/"}, ""));
  EXPECT_TRUE(learn_s3_region(address, "us-east-1", {.bucket_region = "sa-east-1"}, ""));
  EXPECT_EQ(s3_request(address).url, "https://moved.s3.sa-east-1.amazonaws.com/c");
}

/// Gives the test an empty environment, but for the path of an AWS config file.
class AwsEnvironment : public ::testing::Test {
 protected:
  void SetUp() override {
    std::ofstream(path_) << kAwsConfig;
    use({});
  }

  void TearDown() override {
    environ = original_;
    std::filesystem::remove(path_);
  }

  void use(std::vector<std::string> variables) {
    variables_ = std::move(variables);
    variables_.push_back("AWS_CONFIG_FILE=" + path_);
    pointers_.clear();
    for (std::string& variable : variables_) {
      pointers_.push_back(variable.data());
    }
    pointers_.push_back(nullptr);
    environ = pointers_.data();
  }

 private:
  char** original_ = environ;
  std::string path_ = ::testing::TempDir() + "stoker-aws-" + std::to_string(getpid());
  std::vector<std::string> variables_;
  std::vector<char*> pointers_;
};

TEST_F(AwsEnvironment, VariablesComeBeforeTheProfile) {
  AwsSettings settings = read_aws_settings();
  EXPECT_EQ(settings.region, "eu-west-1");
  EXPECT_EQ(settings.access_key + settings.endpoint, "");

  use({"AWS_PROFILE=my work", "AWS_SESSION_TOKEN=of-other-keys"});
  settings = read_aws_settings();
  EXPECT_EQ(settings.region, "ap-south-1");
  EXPECT_EQ(settings.secret_key, "se=cr:et");
  EXPECT_EQ(settings.session_token, "");
  EXPECT_EQ(settings.addressing_style, "path");
  EXPECT_EQ(settings.endpoint, "http://127.0.0.1:1");

  use({"AWS_PROFILE=my work", "AWS_ACCESS_KEY_ID=a", "AWS_SECRET_ACCESS_KEY=b",
       "AWS_DEFAULT_REGION=c", "AWS_ENDPOINT_URL=d", "AWS_ENDPOINT_URL_S3=e"});
  settings = read_aws_settings();
  EXPECT_EQ(settings.access_key + settings.secret_key + settings.region + settings.endpoint,
            "abce");

  use({"AWS_ACCESS_KEY_ID=a"});
  EXPECT_THROW(read_aws_settings(), ArgumentError);
  use({"AWS_ACCESS_KEY_ID=a", "AWS_SECRET_ACCESS_KEY=b", "AWS_SESSION_TOKEN=c\r\nHost: d"});
  EXPECT_THROW(read_aws_settings(), ArgumentError);
}

TEST(RemoteListing, DecodesNames) {
  EXPECT_THAT(parse_index_page(kIndexPage, "http://host.invalid/d/?token"),
              ElementsAre("a&猫é😀&x;.jpg", "b c/", "e.jpg", "f"));
  const S3Page page = parse_s3_page(kS3Page);
  EXPECT_THAT(page.keys, ElementsAre("a b+é%"));
  EXPECT_THAT(page.prefixes, ElementsAre("c/"));
  EXPECT_EQ(page.next_token, "a+b");
}

TEST(FuzzRemote, AwsFile) {
  testing::fuzz(kAwsConfig, 3000, [](const std::string& text) { parse_aws_file(text, "config"); });
}

TEST(FuzzRemote, IndexPage) {
  testing::fuzz(kIndexPage, 2000, [](const std::string& html) {
    for (const std::string& path : parse_index_page(html, "http://host.invalid/d/")) {
      EXPECT_FALSE(path.starts_with('/') || ('/' + path).find("/../") != std::string::npos) << path;
    }
  });
}

TEST(FuzzRemote, S3Page) {
  testing::fuzz(kS3Page, 3000, [](const std::string& xml) { parse_s3_page(xml); });
}

TEST(FuzzRemote, Headers) {
  const std::string original =
      "HTTP/1.1 206 Partial\r\nContent-Range: bytes 10-19/9223372036854775806\r\n"
      "Content-Length: 10\r\nETag: W/\"a\"\r\nTransfer-Encoding: chunked\r\n";
  testing::fuzz(original, 3000, [](std::string_view text) {
    HttpHead head;
    for (size_t end = 0; (end = text.find('\n')) != std::string::npos;
         text.remove_prefix(end + 1)) {
      head.add_line(text.substr(0, end + 1));
    }
    if (!head.range) {
      throw DataError("it has no range");
    }
    EXPECT_TRUE(0 <= head.range->first && head.range->first < head.range->end &&
                head.range->end <= head.range->total.value_or(INT64_MAX));
  });
}

TEST(Certificates, AreFoundWhereEachDistributionKeepsThem) {
  const std::string root = ::testing::TempDir() + "stoker-root-" + std::to_string(getpid());
  EXPECT_EQ(find_certificate_bundle(root), nullptr);
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    const std::filesystem::path file = root + path;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file) << "-----BEGIN CERTIFICATE-----";
    EXPECT_STREQ(find_certificate_bundle(root), path);
    std::filesystem::remove_all(root);
  }
}

}  // namespace
}  // namespace stoker::operators
