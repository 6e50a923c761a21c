#pragma once

#include <cstdint>

// What the stand-in CUDA runtime counts. A test finds the functions with `dlsym`, so that it also
// runs on a real GPU, where they are missing.

namespace stoker::emulator {

/// Calls of the runtime, on all devices, since the process began.
struct CallCounts {
  int64_t launches = 0;
  int64_t uploads = 0;
  int64_t uploaded_bytes = 0;
  int64_t downloads = 0;
  int64_t downloaded_bytes = 0;
  /// Copies within a device, and memsets.
  int64_t device_copies = 0;
  /// Transfers whose host side is not pinned.
  int64_t pageable_transfers = 0;
  /// Of device and of pinned memory.
  int64_t allocations = 0;
  int64_t frees = 0;
  int64_t device_synchronizations = 0;
  /// Waits of the host for a stream or an event.
  int64_t host_waits = 0;
};

/// One direction of a launch's accesses to global memory.
struct Traffic {
  /// What the threads asked for. Lanes of one instruction that share an address count once.
  int64_t requested_bytes = 0;
  /// The part of that which was asked for 16 bytes at a time.
  int64_t vector_bytes = 0;
  /// 32 for each sector that each instruction of each warp touched. It equals `requested_bytes`
  /// when accesses are coalesced.
  int64_t sector_bytes = 0;
  /// 32 for each distinct sector that each block touched: what passes a perfect first-level cache.
  int64_t moved_bytes = 0;
};

/// What one kernel launch did.
struct LaunchProfile {
  int64_t blocks = 0;
  int64_t threads_per_block = 0;
  Traffic reads;
  Traffic writes;
  /// Instructions, counted once for each warp that ran them.
  int64_t instructions = 0;
  int64_t busiest_block_instructions = 0;
  int64_t floating_point_atomics = 0;
};

}  // namespace stoker::emulator

extern "C" {

void stoker_emulator_call_counts(stoker::emulator::CallCounts* counts);

/// Runs all queued work, forgets the profiles so far, and profiles every launch from now on.
void stoker_emulator_start_profiling();

/// Runs all queued work and stops profiling. Writes up to `capacity` profiles, in the order of
/// launching, and returns how many there are.
int64_t stoker_emulator_stop_profiling(stoker::emulator::LaunchProfile* profiles, int64_t capacity);

/// Makes device allocations fail once each device holds `bytes`. Returns the limit before.
int64_t stoker_emulator_limit_memory(int64_t bytes);
}
