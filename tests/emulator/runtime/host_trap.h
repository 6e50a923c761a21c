#pragma once

namespace stoker::emulator {

/// From now on, explains a segmentation fault in the runtime's memory. Every such signal still goes
/// to the handler that was there before, which may add a stack trace.
void explain_host_faults();

}  // namespace stoker::emulator
