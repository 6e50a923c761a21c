#pragma once

#include <stoker/core/function_ref.h>

#include <chrono>

namespace stoker {

/// Lets a long piece of set-up be given up, by throwing what the thread's `InterruptScope` throws.
/// Call it often: it is cheap, and does nothing on a thread without a scope.
void poll_interrupt();

/// While it lives, `poll_interrupt` on this thread calls `check`, at most every 50 ms.
class InterruptScope {
 public:
  explicit InterruptScope(FunctionRef<void()> check);
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();

 private:
  friend void poll_interrupt();

  FunctionRef<void()> check_;
  std::chrono::steady_clock::time_point due_;
  InterruptScope* outer_;
};

}  // namespace stoker
