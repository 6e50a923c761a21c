#include <stoker/operators/readers/input_file.h>

#include <stoker/core/error.h>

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
    : path_(std::move(path)), descriptor_(open_without_waiting(path_)) {
  struct stat status = {};
  if (fstat(descriptor_.number, &status) != 0) {
    throw_system_error(path_, errno);
  }
  if (!S_ISREG(status.st_mode)) {
    refuse(path_, "it is ", kind_of_file(status.st_mode), ", not a regular file");
  }
  size_ = status.st_size;
  if (size_ == 0) {
    refuse(path_, "the file is empty");
  }
  if (size_ > kMaxBytes) {
    refuse(path_, "it has ", size_, " bytes, and the limit is ", kMaxBytes >> 30, " GiB");
  }
}

void InputFile::read_all(std::span<std::byte> bytes) {
  size_t count = 1;
  while (count != 0 && !bytes.empty()) {
    count = read_some(bytes);
    bytes = bytes.subspan(count);
  }
  std::byte beyond{};
  if (!bytes.empty() || read_some({&beyond, 1}) != 0) {
    refuse(path_, "its size changed from ", size_,
           " bytes while it was being read. Wait until it is completely written");
  }
}

size_t InputFile::read_some(std::span<std::byte> bytes) {
  while (true) {
    const ssize_t count =
        read(descriptor_.number, bytes.data(), std::min(bytes.size(), kLargestRead));
    if (count >= 0) {
      return static_cast<size_t>(count);
    }
    if (errno != EINTR) {
      throw_system_error(path_, errno);
    }
  }
}

}  // namespace stoker::operators
