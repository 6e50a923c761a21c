#pragma once

#include <stoker/core/function_ref.h>

#include <cstdint>

namespace stoker::operators {

/// Calls `visit` for 0 to `count - 1` on several threads, more of them if the storage `is_slow`.
/// Throws what the lowest index threw. An interrupt of the calling thread reaches the others
/// through `poll_interrupt`.
void for_each_file(int64_t count, bool is_slow, FunctionRef<void(int64_t index)> visit);

}  // namespace stoker::operators
