// Preloaded by serial_work.py, it counts how often and how long threads hold any mutex.

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <chrono>
#include <cstdint>

namespace {

using Clock = std::chrono::steady_clock;

std::atomic<bool> is_on{false};
std::atomic<int64_t> holds{0};
std::atomic<int64_t> nanoseconds{0};
thread_local bool is_ignored = false;
thread_local int depth = 0;
thread_local Clock::time_point held_since;

void acquired() {
  if (depth > 0 || (is_on && !is_ignored)) {
    if (depth++ == 0) {
      held_since = Clock::now();
    }
  }
}

void released() {
  if (depth == 0) {
    return;
  }
  if (--depth == 0) {
    nanoseconds += std::chrono::nanoseconds(Clock::now() - held_since).count();
    ++holds;
  }
}

/// The C library's own.
template <class Function>
Function* original(Function* /*replacement*/, const char* name) {
  // On x86-64, the default is a condition variable of an older layout.
  void* const found = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
  return reinterpret_cast<Function*>(found != nullptr ? found : dlsym(RTLD_NEXT, name));
}

template <class Function, class... Arguments>
int while_released(Function* wait, Arguments... arguments) {
  released();
  const int result = wait(arguments...);
  acquired();
  return result;
}

}  // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

/// Starts counting, but not on the calling thread.
void lock_meter_start() {
  is_ignored = true;
  holds = nanoseconds = 0;
  is_on = true;
}

void lock_meter_stop() { is_on = false; }
int64_t lock_meter_holds() { return holds; }
int64_t lock_meter_nanoseconds() { return nanoseconds; }

int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  static auto* const lock = original(pthread_mutex_lock, "pthread_mutex_lock");
  const int result = lock(mutex);
  acquired();
  return result;
}

int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
  static auto* const unlock = original(pthread_mutex_unlock, "pthread_mutex_unlock");
  released();
  return unlock(mutex);
}

int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  static auto* const wait = original(pthread_cond_wait, "pthread_cond_wait");
  return while_released(wait, condition, mutex);
}

int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* end) {
  static auto* const wait = original(pthread_cond_timedwait, "pthread_cond_timedwait");
  return while_released(wait, condition, mutex, end);
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* end) {
  static auto* const wait = original(pthread_cond_clockwait, "pthread_cond_clockwait");
  return while_released(wait, condition, mutex, clock, end);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop
