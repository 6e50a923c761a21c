#pragma once

#include <functional>

namespace stoker::operators {

/// Runs `task`, which must not throw, on one of a few threads that do nothing but wait for storage.
/// If no thread can be had, it runs at once.
void run_on_disk_thread(std::function<void()> task);

}  // namespace stoker::operators
