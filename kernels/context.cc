#include <stoker/kernels/context.h>

namespace stoker {

void CpuContext::parallel_for(int64_t count, Part part) {
  for (int64_t index = 0; index < count; ++index) {
    const Scratchpad::Scope scope(scratchpad_);
    part(*this, index);
  }
}

}  // namespace stoker
