#include <stoker/core/interrupt.h>

#include <utility>

namespace stoker {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kInterval{50};

thread_local InterruptScope* innermost_scope = nullptr;

}  // namespace

InterruptScope::InterruptScope(FunctionRef<void()> check)
    : check_(check), due_(Clock::now() + kInterval), outer_(std::exchange(innermost_scope, this)) {}

InterruptScope::~InterruptScope() { innermost_scope = outer_; }

void poll_interrupt() {
  InterruptScope* const scope = innermost_scope;
  if (scope != nullptr && Clock::now() >= scope->due_) {
    scope->check_();
    scope->due_ = Clock::now() + kInterval;
  }
}

}  // namespace stoker
