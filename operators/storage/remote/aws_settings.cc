#include <stoker/operators/storage/remote/aws_settings.h>

#include <stoker/core/error.h>
#include <stoker/core/process.h>
#include <stoker/core/strings.h>
#include <stoker/operators/storage/input_file.h>
#include <stoker/operators/storage/remote/settings.h>

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <mutex>

namespace stoker::operators {
namespace {

constexpr int64_t kLargestAwsFile = int64_t{16} << 20;
constexpr const char* kIndirectCredentials[] = {"sso_session", "sso_start_url",
                                                "credential_process", "web_identity_token_file"};

/// The parsed files. Each is read again when it changes, so that rotated keys are picked up.
class AwsFiles {
 public:
  /// It has no sections if there is no such file.
  std::shared_ptr<const AwsSections> load(const std::string& path) {
    struct stat status = {};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) {
      return std::make_shared<AwsSections>();
    }
    require(status.st_size <= kLargestAwsFile, "\"", path, "\" is too large to hold AWS settings");
    const State state = {static_cast<int64_t>(status.st_ino), status.st_size, status.st_ctim.tv_sec,
                         status.st_ctim.tv_nsec};
    const std::lock_guard lock(mutex_);
    Parsed& parsed = files_[path];
    if (!parsed.sections || parsed.state != state) {
      parsed = {state, std::make_shared<AwsSections>(parse_aws_file(read_text(path), path))};
    }
    return parsed.sections;
  }

 private:
  using State = std::array<int64_t, 4>;
  struct Parsed {
    State state = {};
    std::shared_ptr<const AwsSections> sections;
  };

  static std::string read_text(const std::string& path) {
    try {
      const InputFile file(path);
      std::string text(file.whole_size(), '\0');
      file.read_all(std::as_writable_bytes(std::span(text)));
      return text;
    } catch (const DataError& error) {
      throw ArgumentError(error.what());  // No sample is to blame.
    }
  }

  std::mutex mutex_;
  std::map<std::string, Parsed> files_;
};

std::shared_ptr<const AwsSections> load_aws_file(const char* variable, const char* usual_path) {
  const std::string named = first_variable({variable});
  return per_process<AwsFiles>().load(expand_home(named.empty() ? usual_path : named));
}

/// Adds the settings of a section that `settings` lacks. Returns whether there is such a section.
bool add_section(const AwsSections& sections, const std::string& name, AwsSection& settings) {
  const auto section = sections.find(name);
  if (section != sections.end()) {
    settings.insert(section->second.begin(), section->second.end());
  }
  return section != sections.end();
}

/// `profile "a b"` and `profile   a` become `profile a b` and `profile a`.
std::string aws_section_name(std::string_view text) {
  text = trim_text(text);
  const size_t gap = text.find_first_of(" \t");
  if (gap == std::string::npos) {
    return std::string(text);
  }
  std::string_view name = trim_text(text.substr(gap));
  if (name.size() > 2 && (name[0] == '"' || name[0] == '\'') && name.back() == name[0]) {
    name = name.substr(1, name.size() - 2);
  }
  return concat(text.substr(0, gap), ' ', name);
}

void take_credentials(const std::string& name, AwsSection& profile, AwsSettings& settings) {
  settings.access_key = trim_text(first_variable({"AWS_ACCESS_KEY_ID"}));
  settings.secret_key = trim_text(first_variable({"AWS_SECRET_ACCESS_KEY"}));
  settings.session_token = trim_text(first_variable({"AWS_SESSION_TOKEN", "AWS_SECURITY_TOKEN"}));
  require(settings.access_key.empty() == settings.secret_key.empty(),
          "only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set. Set both, or neither");
  if (!settings.access_key.empty()) {
    return;
  }
  settings.access_key = profile["aws_access_key_id"];
  settings.secret_key = profile["aws_secret_access_key"];
  settings.session_token = profile["aws_session_token"];
  const auto refuse = [&](const char* key) {
    require(!profile.contains(key), "the AWS profile ", excerpt(name),
            " gets its credentials through ", key,
            ", which Stoker does not support. Put them in the environment with `eval \"$(aws "
            "configure export-credentials --format env)\"`");
  };
  // Tools that log in write keys beside the settings that they used. With a role, though, any keys
  // are those of the identity that assumes it.
  refuse("role_arn");
  if (settings.access_key.empty()) {
    std::ranges::for_each(kIndirectCredentials, refuse);
  }
  require(settings.access_key.empty() == settings.secret_key.empty(), "the AWS profile ",
          excerpt(name), " has only one of aws_access_key_id and aws_secret_access_key. Give both");
}

std::string first_given(std::initializer_list<std::string> values) {
  const auto* const found = std::ranges::find_if_not(values, &std::string::empty);
  return found == values.end() ? std::string() : *found;
}

}  // namespace

AwsSettings read_aws_settings() {
  const auto credentials = load_aws_file("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials");
  const auto config = load_aws_file("AWS_CONFIG_FILE", "~/.aws/config");
  const std::string name =
      first_given({first_variable({"AWS_PROFILE", "AWS_DEFAULT_PROFILE"}), "default"});

  AwsSection profile;
  const bool has_keys = add_section(*credentials, name, profile);
  const bool has_config = add_section(*config, "profile " + name, profile);
  if (name == "default") {
    add_section(*config, name, profile);
  } else {
    require(has_keys || has_config, "AWS_PROFILE is ", excerpt(name),
            ", but neither the AWS credentials file nor the config file has that profile");
  }
  AwsSection services;
  add_section(*config, "services " + profile["services"], services);

  AwsSettings settings;
  take_credentials(name, profile, settings);
  // They go into header lines.
  require(std::ranges::all_of(settings.access_key + settings.session_token,
                              [](char c) { return c > ' ' && c <= '~'; }),
          "the AWS access key or session token has a space or a character that is not ASCII. Copy "
          "it again");
  settings.region = first_given(
      {first_variable({"AWS_REGION", "AWS_DEFAULT_REGION"}), profile["region"], "us-east-1"});
  settings.endpoint = first_given({first_variable({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}),
                                   services["s3.endpoint_url"], profile["endpoint_url"],
                                   profile["s3.endpoint_url"]});
  settings.addressing_style = profile["s3.addressing_style"];
  settings.ca_file =
      expand_home(first_given({first_variable({"AWS_CA_BUNDLE"}), profile["ca_bundle"]}));
  return settings;
}

AwsSections parse_aws_file(std::string_view text, std::string_view path) {
  if (text.starts_with("\xEF\xBB\xBF")) {
    text.remove_prefix(3);
  }
  AwsSections sections;
  AwsSection* section = nullptr;
  std::string outer_key;
  size_t outer_indent = 0;
  int64_t number = 0;
  for (const std::string_view whole_line : split_text(text, '\n')) {
    ++number;
    const std::string_view line = trim_text(whole_line);
    if (line.empty() || line[0] == '#' || line[0] == ';') {
      continue;
    }
    if (line[0] == '[' && line.find(']') != std::string::npos) {
      section = &sections[aws_section_name(line.substr(1, line.find(']') - 1))];
      outer_key.clear();
      continue;
    }
    const size_t indent = line.data() - whole_line.data();
    const bool is_nested = !outer_key.empty() && indent > outer_indent;
    const size_t equals = line.find_first_of("=:");
    if (is_nested && equals == std::string::npos) {
      continue;  // The rest of a long value, which none of those used here is.
    }
    // The line may hold a secret, so it is not shown.
    require(section != nullptr && equals != std::string::npos, "line ", number, " of \"", path,
            "\" is neither a [profile] nor a `name = value` below one. Correct it");
    const std::string key = lower_case(trim_text(line.substr(0, equals)));
    (*section)[is_nested ? concat(outer_key, '.', key) : key] = trim_text(line.substr(equals + 1));
    if (!is_nested) {
      outer_key = key;
      outer_indent = indent;
    }
  }
  return sections;
}

}  // namespace stoker::operators
