#pragma once

#include <dlfcn.h>
#include <stoker/core/function_ref.h>

#include <vector>

#include "emulator/counters.h"

// The counters of the stand-in CUDA runtime. All but `has_stand_in` need it.

namespace stoker::testing {

template <class Function>
Function* find_in_stand_in(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

inline bool has_stand_in() { return dlsym(RTLD_DEFAULT, "stoker_emulator_call_counts") != nullptr; }

inline emulator::CallCounts call_counts() {
  emulator::CallCounts counts;
  find_in_stand_in<decltype(stoker_emulator_call_counts)>("stoker_emulator_call_counts")(&counts);
  return counts;
}

/// Returns the limit before.
inline int64_t limit_gpu_memory(int64_t bytes) {
  return find_in_stand_in<decltype(stoker_emulator_limit_memory)>("stoker_emulator_limit_memory")(
      bytes);
}

/// One profile for each kernel that `work` launches.
inline std::vector<emulator::LaunchProfile> profile_launches(FunctionRef<void()> work) {
  find_in_stand_in<decltype(stoker_emulator_start_profiling)>("stoker_emulator_start_profiling")();
  work();
  std::vector<emulator::LaunchProfile> profiles(256);
  profiles.resize(find_in_stand_in<decltype(stoker_emulator_stop_profiling)>(
      "stoker_emulator_stop_profiling")(profiles.data(), std::ssize(profiles)));
  return profiles;
}

}  // namespace stoker::testing
