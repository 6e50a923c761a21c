#pragma once

#include <cstdint>

// Ranges in the NVTX domain "Stoker". They need the toolkit to build, but no driver to run.

namespace stoker::nvtx {

/// Whether a profiler listens. The first call loads it. Without one, call nothing else here.
bool has_listener();

/// Ranges that nest on one thread.
void push(const char* text);
void pop();

/// A range that may end on another thread.
uint64_t start(const char* text);
void end(uint64_t range);

}  // namespace stoker::nvtx
