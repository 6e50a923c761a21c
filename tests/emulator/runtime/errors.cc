#include "emulator/runtime/errors.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "emulator/ptx/faults.h"

namespace stoker::emulator {
namespace {

/// Tells open files apart. All zero if the descriptor is closed.
std::pair<dev_t, ino_t> identity(int descriptor) {
  struct stat status{};
  fstat(descriptor, &status);
  return {status.st_dev, status.st_ino};
}

// pytest redirects stderr, and what it has captured is lost when the process ends. The number is
// above those that shells use.
const int original_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 100);
const auto original_identity = identity(original_stderr);

}  // namespace

void report(std::string_view fault) {
  const auto print = [&](int descriptor) {
    dprintf(descriptor, "GPU emulator: %.*s\n", static_cast<int>(fault.size()), fault.data());
  };
  print(STDERR_FILENO);
  const bool is_redirected = identity(STDERR_FILENO) != original_identity;
  if (is_redirected && identity(original_stderr) == original_identity) {
    print(original_stderr);
  }
}

void fail(std::string_view fault) {
  // What a test runner has printed says which test this is.
  std::fflush(stdout);
  report(fault);
  std::_Exit(EXIT_FAILURE);
}

std::string hex(uint64_t value) { return ptx::concat(ptx::Hex{value}); }

}  // namespace stoker::emulator
