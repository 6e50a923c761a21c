#include <stoker/scratchpad/gpu/nvtx.h>

namespace stoker::nvtx {

bool has_listener() { return false; }

void push(const char* /*text*/) {}

void pop() {}

uint64_t start(const char* /*text*/) { return 0; }

void end(uint64_t /*range*/) {}

}  // namespace stoker::nvtx
