#pragma once

#include <string>

// Notes for check_coverage.py, kept only if STOKER_EMULATOR_COVERAGE names a folder. They are
// written at once, so a process need not end cleanly.

namespace stoker::emulator {

void note_registered(const char* kernel, const std::string& file);
void note_launched(const char* kernel);

}  // namespace stoker::emulator
