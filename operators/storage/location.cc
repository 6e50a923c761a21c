#include <stoker/operators/storage/location.h>

#include <stoker/core/error.h>

#include <sys/vfs.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>

namespace stoker::operators {
namespace {

// What statfs calls NFS, SMB, CIFS, SMB2, FUSE, Ceph, Lustre, GPFS, BeeGFS, WekaFS, 9P and AFS.
constexpr uint32_t kNetworkFileSystems[] = {0x6969,     0x517B,     0xFF534D42, 0xFE534D42,
                                            0x65735546, 0x00C36400, 0x0BD00BD0, 0x47504653,
                                            0x19830326, 0x18031977, 0x01021997, 0x5346414F};

bool is_web(std::string_view location) {
  return location.starts_with("http://") || location.starts_with("https://");
}

bool is_letter_or_digit(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

/// Of a URL after its scheme. A secret may hold a slash, and then looks like a bad port.
bool has_password(std::string_view rest) {
  const std::string_view host = rest.substr(0, rest.find('/'));
  const size_t colon = host.find(':', host.starts_with('[') ? host.find(']') : 0);
  const bool has_bad_port = colon != std::string::npos &&
                            host.find_first_not_of("0123456789", colon + 1) != std::string::npos;
  return (has_bad_port ? rest : host).find('@') != std::string::npos;
}

}  // namespace

bool is_remote(std::string_view location) {
  return is_web(location) || location.starts_with("s3://");
}

bool is_slow(const std::string& location) {
  struct statfs status = {};
  return is_remote(location) ||
         (statfs(location.c_str(), &status) == 0 &&
          std::ranges::count(kNetworkFileSystems, static_cast<uint32_t>(status.f_type)) > 0);
}

void check_location(std::string_view argument, const std::string& location) {
  // The system would stop reading such a name at the NUL, and so open some other file.
  require(location.find('\0') == std::string::npos, "'", argument, "' has a NUL byte after \"",
          public_name(location.c_str()), "\", which no file name can contain");
  const std::string_view text = location;
  const size_t end = text.find("://");
  if (end == std::string::npos || !std::ranges::all_of(text.substr(0, end), is_letter_or_digit)) {
    return;
  }
  require(is_remote(text), "'", argument, "' has a URL that starts with ", text.substr(0, end + 3),
          ", but only http://, https:// and s3:// can be read. Give one of those, or a path");
  const std::string_view rest = text.substr(end + 3);
  require(!has_password(rest), "'", argument,
          "' has a URL with a user name or password, which a serialized pipeline would give away. "
          "Put them in ~/.netrc, or for s3:// in the AWS variables or profile");
}

std::string absolute_location(const std::string& location) {
  if (is_remote(location) || location.starts_with('/')) {
    return location;
  }
  std::error_code failure;
  const std::filesystem::path current = std::filesystem::current_path(failure);
  require(!failure, "cannot find the working directory: ", failure.message());
  return location.empty() ? current : current / location;
}

std::string join_location(const std::string& folder, std::string_view path) {
  if (folder.empty() || is_remote(path) || (path.starts_with('/') && !is_remote(folder))) {
    return std::string(path);
  }
  const std::string_view stem = public_name(folder);
  std::string joined(stem);
  if (!joined.ends_with('/')) {
    joined += '/';
  }
  // A bucket has no folders, so nothing else would resolve these.
  while (is_remote(folder) &&
         (path.starts_with('/') || path.starts_with("./") || path.starts_with("../"))) {
    if (path.starts_with("../") && std::ranges::count(joined, '/') > 3) {
      joined.resize(joined.rfind('/', joined.size() - 2) + 1);
    }
    path.remove_prefix(path.find('/') + 1);
  }
  if (!is_web(folder)) {
    return joined.append(path);
  }
  return joined.append(percent_encode(path, "/")).append(folder, stem.size());
}

std::string with_slashes(std::string path) {
  std::ranges::replace(path, '\\', '/');
  return path;
}

std::string parent_location(const std::string& location) {
  const std::string whole = absolute_location(location);
  const std::string_view stem = public_name(whole);
  return concat(stem.substr(0, std::max<size_t>(stem.rfind('/'), 1)), whole.substr(stem.size()));
}

std::string_view file_name_of(std::string_view location) {
  const std::string_view stem = public_name(location);
  return stem.substr(stem.rfind('/') + 1);
}

std::string_view public_name(std::string_view location) {
  return is_web(location) ? location.substr(0, location.find('?')) : location;
}

std::string percent_encode(std::string_view text, std::string_view kept) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  constexpr std::string_view kUnreserved = "-._~";
  std::string encoded;
  for (const char c : text) {
    if (is_letter_or_digit(c) || kUnreserved.find(c) != std::string::npos ||
        kept.find(c) != std::string::npos) {
      encoded += c;
    } else {
      const auto byte = static_cast<uint8_t>(c);
      encoded += {'%', kDigits[byte >> 4], kDigits[byte & 15]};
    }
  }
  return encoded;
}

}  // namespace stoker::operators
