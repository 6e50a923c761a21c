#pragma once

#include <stoker/core/error.h>

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

namespace stoker::kernels::jpeg {

/// Throws `Error` with the text for `errno` unless a system call `succeeded`.
inline void check_system(bool succeeded) {
  if (!succeeded) {
    throw Error(std::generic_category().message(errno));
  }
}

/// An open file. Failures are thrown as `Error`.
class Descriptor {
 public:
  /// `flags` are those of `open`. A file that is missing, and is not to be made, is no failure.
  Descriptor(const std::filesystem::path& path, int flags)
      : number_(open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666)) {
    check_system(exists() || (errno == ENOENT && (flags & O_CREAT) == 0));
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (exists()) {
      close(number_);
    }
  }

  bool exists() const { return number_ >= 0; }
  int number() const { return number_; }

  /// Returns how much was read, which is less than `size` only at the end of the file.
  size_t read(void* out, size_t size, uint64_t offset) const {
    size_t done = 0;
    for (ssize_t count = -1; count != 0 && done < size;) {
      count = pread(number_, static_cast<char*>(out) + done, size - done, offset + done);
      check_system(count >= 0 || errno == EINTR);
      done += count > 0 ? count : 0;
    }
    return done;
  }

 private:
  int number_;
};

}  // namespace stoker::kernels::jpeg
