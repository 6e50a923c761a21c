#include <stoker/operators/storage/input_file.h>

#include <stoker/core/error.h>
#include <stoker/core/hash.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

namespace stoker::operators {
namespace {

// Some systems refuse a single read of 2 GiB or more.
constexpr size_t kLargestRead = size_t{1} << 30;

template <class... Parts>
[[noreturn]] void refuse(const std::string& path, const Parts&... cause) {
  throw DataError("cannot read \"", path, "\": ", cause...);
}

[[noreturn]] void throw_system_error(const std::string& path, int code) {
  const std::string cause = std::generic_category().message(code);
  // These are no fault of the file, so they must not pass for a bad sample that may be skipped.
  if (code == EMFILE || code == ENFILE) {
    throw Error("cannot open \"", path, "\": ", cause, ". Raise the limit with `ulimit -n`");
  }
  if (code == ENOMEM) {
    throw OutOfMemoryError("cannot read \"", path, "\": ", cause);
  }
  refuse(path, cause);
}

int open_without_waiting(const std::string& path) {
  while (true) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (descriptor >= 0) {
      return descriptor;
    }
    if (errno != EINTR) {
      throw_system_error(path, errno);
    }
  }
}

const char* kind_of_file(mode_t mode) {
  if (S_ISDIR(mode)) {
    return "a folder";
  }
  return S_ISFIFO(mode) ? "a pipe" : "a device";
}

}  // namespace

InputFile::Descriptor::~Descriptor() { close(number); }

InputFile::InputFile(std::string path)
    : path_(std::move(path)),
      descriptor_(open_without_waiting(path_)),
      version_(current_version()) {}

FileVersion InputFile::current_version() const {
  struct stat status = {};
  if (fstat(descriptor_.number, &status) != 0) {
    throw_system_error(path_, errno);
  }
  if (!S_ISREG(status.st_mode)) {
    refuse(path_, "it is ", kind_of_file(status.st_mode), ", not a regular file");
  }
  return {status.st_size, derive_key(status.st_mtim.tv_sec, status.st_mtim.tv_nsec)};
}

int64_t InputFile::whole_size() const {
  if (version_.size == 0) {
    refuse(path_, "the file is empty");
  }
  if (version_.size > kMaxSampleBytes) {
    refuse(path_, "it has ", version_.size, " bytes, and the limit is ", kMaxSampleBytes >> 30,
           " GiB");
  }
  return version_.size;
}

void InputFile::read_all(std::span<std::byte> bytes) const {
  if (!fill(0, bytes) || current_version() != version_) {
    refuse(path_, "it changed while it was being read. Wait until it is completely written");
  }
}

void InputFile::read_part(const FileVersion& expected, int64_t offset,
                          std::span<std::byte> bytes) const {
  if (!fill(offset, bytes) || current_version() != expected) {
    refuse(path_,
           "it changed while it was being read, since the pipeline was built. Wait until it is "
           "completely written, and build the pipeline again");
  }
}

bool InputFile::fill(int64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        pread(descriptor_.number, bytes.data(), std::min(bytes.size(), kLargestRead), offset);
    if (count == 0) {
      return false;
    }
    if (count > 0) {
      bytes = bytes.subspan(count);
      offset += count;
    } else if (errno != EINTR) {
      throw_system_error(path_, errno);
    }
  }
  return true;
}

}  // namespace stoker::operators
