#include "emulator/runtime/runtime.h"

#include <pthread.h>

#include <atomic>
#include <cstdlib>

namespace stoker::emulator {
namespace {

std::atomic<bool> has_started = false;
std::atomic<bool> is_forked_child = false;

Runtime* start() {
  pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; });
  auto* runtime = new Runtime;
  has_started = true;
  return runtime;
}

// This comes after the destructors of the program's statics, which may queue more.
[[gnu::destructor]] void finish_at_exit() { Runtime::finish_queued_work(); }

}  // namespace

Runtime& Runtime::get() {
  static Runtime* const runtime = start();
  return *runtime;
}

bool Runtime::is_inherited() { return is_forked_child; }

void Runtime::finish_queued_work() {
  if (has_started) {
    call_driver([](Runtime& runtime) { runtime.scheduler.wait_for_all(); });
  }
}

bool has_driver() {
  static const bool result = std::getenv("STOKER_EMULATOR_NO_DRIVER") == nullptr;
  return result;
}

cudaError_t& last_error() {
  thread_local cudaError_t error = cudaSuccess;
  return error;
}

cudaError_t call_driver(const std::function<void(Runtime&)>& body) {
  if (Runtime::is_inherited()) {
    return cudaErrorInitializationError;
  }
  if (!has_driver()) {
    return cudaErrorInsufficientDriver;
  }

  Runtime& runtime = Runtime::get();
  const std::lock_guard lock(runtime.mutex);
  try {
    body(runtime);
    return cudaSuccess;
  } catch (const Refusal& refusal) {
    return refusal.code;
  } catch (const std::exception& fault) {
    fail(fault.what());
  }
}

cudaError_t call(const std::function<void(Runtime&)>& body) {
  const cudaError_t code = call_driver(body);
  if (code != cudaSuccess) {
    last_error() = code;
  }
  return code;
}

}  // namespace stoker::emulator
