#include "emulator/runtime/coverage.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "emulator/runtime/errors.h"

namespace stoker::emulator {
namespace {

void append(const std::string& line) {
  const char* folder = std::getenv("STOKER_EMULATOR_COVERAGE");
  if (!folder || !*folder) {
    return;
  }
  mkdir(folder, 0777);
  const std::string path = std::string(folder) + "/" + std::to_string(getpid()) + ".kernels";
  std::FILE* file = std::fopen(path.c_str(), "ae");
  if (!file) {
    fail("Cannot write " + path + ". Check STOKER_EMULATOR_COVERAGE.");
  }
  std::fprintf(file, "%s\n", line.c_str());
  std::fclose(file);
}

}  // namespace

void note_registered(const char* kernel, const std::string& file) {
  append(std::string("registered ") + kernel + " " + file);
}

void note_launched(const char* kernel) { append(std::string("launched ") + kernel); }

}  // namespace stoker::emulator
