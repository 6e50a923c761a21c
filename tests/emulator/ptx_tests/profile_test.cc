#include <gtest/gtest.h>

#include <array>

#include "emulator/ptx_tests/harness.h"

namespace stoker::emulator {
namespace {

/// Requested, vector, sector and moved bytes.
using Bytes = std::array<int64_t, 4>;

Bytes bytes_of(const Traffic& traffic) {
  return {traffic.requested_bytes, traffic.vector_bytes, traffic.sector_bytes, traffic.moved_bytes};
}

TEST(PtxProfile, CoalescedVectorsWasteNothing) {
  const LaunchProfile profile = profile_of({R"(
    mad.lo.u32 %r0, %ctaid.x, %ntid.x, t;
    mad.wide.u32 %d0, %r0, 16, in; ld.global.v2.u64 {%d1, %d2}, [%d0];
    mad.wide.u32 %d0, %r0, 4, out; st.global.u32 [%d0], t;)",
                                            64, 3});
  EXPECT_EQ(profile.blocks, 3);
  EXPECT_EQ(profile.threads_per_block, 64);
  EXPECT_EQ(bytes_of(profile.reads), (Bytes{3072, 3072, 3072, 3072}));
  EXPECT_EQ(bytes_of(profile.writes), (Bytes{768, 0, 768, 768}));
}

TEST(PtxProfile, AStrideTouchesSectorsAgainThatMoveOnlyOnce) {
  const LaunchProfile profile = profile_of(
      {"mad.lo.u64 %d0, t64, 64, in; ld.global.u32 r, [%d0]; ld.global.u32 r, [%d0+4];", 32});
  EXPECT_EQ(bytes_of(profile.reads), (Bytes{256, 0, 2048, 1024}));
}

TEST(PtxProfile, ASharedAddressCountsOncePerWarpAndMovesOncePerBlock) {
  EXPECT_EQ(bytes_of(profile_of({"ld.u64 d, [in];", 96, 2}).reads), (Bytes{48, 0, 192, 64}));
}

TEST(PtxProfile, OtherSpacesAreNotTraffic) {
  const LaunchProfile profile = profile_of(
      {".shared .b32 a; ld.const.u32 r, [c]; st.shared.u32 [a], r;", 1, 1, ".const .u32 c = 4;"});
  EXPECT_EQ(bytes_of(profile.reads), Bytes{});
  EXPECT_EQ(bytes_of(profile.writes), Bytes{});
}

TEST(PtxProfile, InstructionsCountOncePerWarp) {
  const int64_t overhead = profile_of({""}).instructions;
  // Block n goes round n + 1 times. The conversion takes several steps, but is one instruction.
  const LaunchProfile profile = profile_of({R"(
  again:
    cvt.rz.ftz.sat.f32.s32 %r0, t;
    add.u32 r, r, 1;
    setp.le.u32 %p0, r, %ctaid.x;
    @%p0 bra again;)",
                                            33, 3});
  EXPECT_EQ(profile.instructions, 2 * (3 * overhead + 4 * (1 + 2 + 3)));
  EXPECT_EQ(profile.busiest_block_instructions, 2 * (overhead + 4 * 3));
}

TEST(PtxProfile, OnlyFloatingPointAtomicsAreCounted) {
  EXPECT_EQ(profile_of({"red.global.add.f32 [in], 1.0; red.global.add.u32 [in+4], 1;", 40})
                .floating_point_atomics,
            40);
}

}  // namespace
}  // namespace stoker::emulator
