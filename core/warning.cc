#include <stoker/core/warning.h>

#include <cstdio>
#include <mutex>
#include <utility>

namespace stoker {
namespace {

struct HandlerSlot {
  std::mutex mutex;
  WarningHandler handler;
};

HandlerSlot& handler_slot() {
  // Never destroyed: a worker may warn while the process exits.
  static auto* const slot = new HandlerSlot;
  return *slot;
}

}  // namespace

void warn(const Warning& warning) {
  WarningHandler handler;
  {
    const std::lock_guard lock(handler_slot().mutex);
    handler = handler_slot().handler;
  }
  if (handler) {
    handler(warning);
  } else {
    std::fprintf(stderr, "stoker: warning: %s\n", warning.message.c_str());
  }
}

WarningHandler set_warning_handler(WarningHandler handler) {
  const std::lock_guard lock(handler_slot().mutex);
  return std::exchange(handler_slot().handler, std::move(handler));
}

}  // namespace stoker
