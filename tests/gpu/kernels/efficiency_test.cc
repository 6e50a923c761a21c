#include <gtest/gtest.h>

#include "gpu/support/stand_in.h"
#include "gpu/workloads/workload.h"

namespace stoker::testing {
namespace {

using emulator::LaunchProfile;
using Access = Workload::Access;

struct Measurement {
  int64_t least_bytes = 0;
  emulator::CallCounts before;
  emulator::CallCounts after;
  std::vector<LaunchProfile> launches;

  int64_t calls(int64_t emulator::CallCounts::* kind) const { return after.*kind - before.*kind; }

  double bytes(int64_t emulator::Traffic::* kind) const {
    int64_t total = 0;
    for (const LaunchProfile& launch : launches) {
      total += launch.reads.*kind + launch.writes.*kind;
    }
    return static_cast<double>(total);
  }
};

Measurement measure(const Workload& workload, int samples) {
  GpuContext gpu(0, Pooling::Cached);
  const GpuContext::Turn turn(gpu);
  GpuTensors tensors(gpu);
  const GpuJob job = workload.prepare(tensors, samples);
  Measurement measured{job.least_bytes, call_counts()};
  measured.launches = profile_launches([&] { job.run(gpu); });
  measured.after = call_counts();
  return measured;
}

void check_calls(const Measurement& few, const Measurement& many) {
  using emulator::CallCounts;
  EXPECT_GT(many.calls(&CallCounts::launches), 0);
  EXPECT_LE(many.calls(&CallCounts::launches), few.calls(&CallCounts::launches));
  EXPECT_LE(many.calls(&CallCounts::uploads), many.calls(&CallCounts::launches));
  EXPECT_LE(many.calls(&CallCounts::device_copies), few.calls(&CallCounts::device_copies));
  EXPECT_EQ(many.calls(&CallCounts::pageable_transfers), 0);
  EXPECT_EQ(many.calls(&CallCounts::host_waits), 0);
  EXPECT_EQ(many.calls(&CallCounts::device_synchronizations), 0);
}

void check_blocks(const Measurement& measured) {
  for (const LaunchProfile& launch : measured.launches) {
    // A launch that only adds up partial results has too little work for its split to matter.
    if (launch.reads.moved_bytes + launch.writes.moved_bytes > measured.least_bytes / 20) {
      EXPECT_LE(launch.busiest_block_instructions, 2 * launch.instructions / launch.blocks);
    }
  }
}

TEST(Workloads, DoNoMoreThanTheyNeed) {
  using emulator::Traffic;
  if (!has_stand_in()) {
    GTEST_SKIP() << "only the stand-in counts";
  }
  const char* only = std::getenv("STOKER_WORKLOAD");
  for (const Workload& workload : all_workloads()) {
    if (only != nullptr && workload.name.find(only) == std::string::npos) {
      continue;
    }
    SCOPED_TRACE(workload.name);
    const Measurement many = measure(workload, 6);
    check_calls(measure(workload, 3), many);
    for (const LaunchProfile& launch : many.launches) {
      EXPECT_EQ(launch.floating_point_atomics, 0);
    }
    if (workload.access >= Access::Lean) {
      check_blocks(many);
      EXPECT_LE(many.bytes(&Traffic::moved_bytes), 1.2 * many.least_bytes);
    }
    if (workload.access >= Access::Vectorized) {
      EXPECT_LE(many.bytes(&Traffic::sector_bytes), 1.25 * many.bytes(&Traffic::requested_bytes));
      EXPECT_GE(many.bytes(&Traffic::vector_bytes), 0.6 * many.least_bytes);
    }
  }
}

}  // namespace
}  // namespace stoker::testing
