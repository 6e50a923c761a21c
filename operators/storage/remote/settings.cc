#include <stoker/operators/storage/remote/settings.h>

#include <stoker/core/error.h>
#include <stoker/core/process.h>
#include <stoker/core/sizes.h>
#include <stoker/core/strings.h>
#include <stoker/core/text.h>
#include <stoker/core/warning.h>

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <set>

namespace stoker::operators {
namespace {

// While a connection is being made, it may hold two sockets and a pair for its name's look-up.
constexpr rlim_t kDescriptorsPerConnection = 6;

struct GivenWarnings {
  std::mutex mutex;
  std::set<std::string> messages;
};

template <class Number>
Number number_setting(const char* name, Number fallback, Number least, Number most) {
  const std::string text = first_variable({name});
  if (text.empty()) {
    return fallback;
  }
  if (const std::optional<Number> value = parse_number<Number>(text);
      value && *value >= least && *value <= most) {
    return *value;
  }
  warn_once(
      concat(name, " is ignored: ", excerpt(text), " is not a number from ", least, " to ", most));
  return fallback;
}

int64_t size_setting(const char* name, int64_t fallback) {
  const std::string text = first_variable({name});
  if (text.empty()) {
    return fallback;
  }
  try {
    return parse_size(text);
  } catch (const ArgumentError& error) {
    warn_once(concat(name, " is ignored: ", error.what()));
    return fallback;
  }
}

int affordable_connections(int wanted) {
  rlimit descriptors = {};
  if (getrlimit(RLIMIT_NOFILE, &descriptors) != 0) {
    return wanted;
  }
  return std::clamp<rlim_t>(descriptors.rlim_cur / kDescriptorsPerConnection, 1, wanted);
}

std::string find_netrc() {
  const std::string named = first_variable({"NETRC"});
  const std::string path = expand_home(named.empty() ? "~/.netrc" : named);
  return access(path.c_str(), R_OK) == 0 ? path : std::string();
}

}  // namespace

RemoteSettings read_remote_settings() {
  const std::chrono::duration<double> timeout(
      number_setting("STOKER_REMOTE_TIMEOUT", 15.0, 0.1, 86400.0));
  return {
      .connections =
          affordable_connections(number_setting("STOKER_REMOTE_CONNECTIONS", 128, 1, 4096)),
      .retries = number_setting("STOKER_REMOTE_RETRIES", 7, 0, 1000),
      .timeout = std::chrono::round<std::chrono::milliseconds>(timeout),
      .ca_file =
          expand_home(first_variable({"CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"})),
      .ca_folder = first_variable({"SSL_CERT_DIR"}),
      .netrc_file = find_netrc(),
      .cache_folder = expand_home(first_variable({"STOKER_REMOTE_CACHE_DIRECTORY"})),
      .cache_bytes = size_setting("STOKER_REMOTE_CACHE_BUDGET", int64_t{10} << 30),
  };
}

std::string first_variable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value != '\0') {
      return value;
    }
  }
  return {};
}

std::string expand_home(const std::string& path) {
  if (!path.starts_with("~/")) {
    return path;
  }
  const std::string home = first_variable({"HOME"});
  return home.empty() ? home : home + path.substr(1);
}

void warn_once(const std::string& message) {
  GivenWarnings& given = per_process<GivenWarnings>();
  std::unique_lock lock(given.mutex);
  if (given.messages.insert(message).second) {
    lock.unlock();
    warn({message});
  }
}

}  // namespace stoker::operators
