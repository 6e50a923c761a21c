#include "emulator/counters.h"

#include "emulator/runtime/runtime.h"

using namespace stoker::emulator;

void stoker_emulator_call_counts(CallCounts* counts) {
  *counts = {};
  call_driver([&](Runtime& runtime) { *counts = runtime.counts; });
}

void stoker_emulator_start_profiling() {
  call_driver([](Runtime& runtime) {
    runtime.scheduler.wait_for_all();
    runtime.profiles.clear();
    runtime.is_profiling = true;
  });
}

int64_t stoker_emulator_stop_profiling(LaunchProfile* profiles, int64_t capacity) {
  int64_t count = 0;
  call_driver([&](Runtime& runtime) {
    runtime.is_profiling = false;
    runtime.scheduler.wait_for_all();
    count = std::ssize(runtime.profiles);
    for (int64_t i = 0; i < std::min(count, capacity); ++i) {
      profiles[i] = *runtime.profiles[i];
    }
  });
  return count;
}

int64_t stoker_emulator_limit_memory(int64_t bytes) {
  int64_t before = 0;
  call_driver([&](Runtime& runtime) {
    before = runtime.memory.limit();
    runtime.memory.set_limit(bytes);
  });
  return before;
}
