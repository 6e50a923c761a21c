#pragma once

#include <stoker/core/function_ref.h>
#include <stoker/scratchpad/scratchpad.h>

namespace stoker {

class GpuContext;

/// What a CPU kernel may use besides its arguments: one thread's scratchpad, and the other threads.
/// A default-constructed context works on the calling thread alone.
class CpuContext {
 public:
  /// One part of a parallel loop, given the context of the thread that runs it.
  using Part = FunctionRef<void(CpuContext&, int64_t)>;

  explicit CpuContext(BufferPool pool = {}) : scratchpad_(std::move(pool)) {}
  virtual ~CpuContext() = default;

  /// A kernel opens its own `Scratchpad::Scope` before it allocates here.
  Scratchpad& scratchpad() { return scratchpad_; }

  /// Runs `part` for each index in [0, count), here and on threads that are free, each in a scope
  /// of its own. Returns when all are done, and rethrows the error of the lowest index. Results
  /// must not depend on which thread runs which part.
  virtual void parallel_for(int64_t count, Part part);

 private:
  Scratchpad scratchpad_;
};

}  // namespace stoker
