#include <gtest/gtest.h>

#include "emulator/ptx_tests/harness.h"

namespace stoker::emulator {
namespace {

TEST(PtxCollective, ShufflesStayWithinTheirSegments) {
  expect_per_thread({"shfl.sync.down.b32 r, t, 3, 31, -1;", 64},
                    [](uint64_t t) { return t % 32 < 29 ? t + 3 : t; });
  expect_per_thread({"shfl.sync.up.b32 r, t, 2, 0x1800, -1;", 32},
                    [](uint64_t t) { return t % 8 >= 2 ? t - 2 : t; });
  expect_per_thread({"mov.u32 r, t; shfl.sync.bfly.b32 r, r, 5, 31, -1;", 32},
                    [](uint64_t t) { return t ^ 5; });
  expect_per_thread({"shfl.sync.idx.b32 r, t, 19, 0x101F, -1;", 32},
                    [](uint64_t t) { return t / 16 * 16 + 3; });
  expect_per_thread({"shfl.sync.down.b32 %r0|p, t, 1, 0x181F, -1;", 32},
                    [](uint64_t t) -> uint64_t { return t % 8 != 7; });
}

TEST(PtxCollective, EachHalfOfAWarpMayHaveItsOwnMask) {
  expect_per_thread({"setp.lt.u32 %p0, t, 16; selp.b32 %r0, 0xFFFF, 0xFFFF0000, %p0;"
                     "setp.eq.u32 %p1, t, 20; vote.sync.any.pred p, %p1, %r0;",
                     32},
                    [](uint64_t t) -> uint64_t { return t >= 16; });
}

TEST(PtxCollective, VotesCountTheLanesThatExist) {
  expect_per_thread(
      {"and.b32 %r0, t, 1; setp.eq.u32 %p0, %r0, 0; vote.sync.ballot.b32 r, !%p0, -1;", 40},
      [](uint64_t t) -> uint64_t { return t < 32 ? 0xAAAAAAAA : 0xAA; });
  expect_per_thread({"setp.ne.u32 %p0, t, 7; vote.sync.all.pred p, %p0, -1;", 40},
                    [](uint64_t t) -> uint64_t { return t >= 32; });
  expect_per_thread({"setp.eq.u32 %p0, t, 7; vote.sync.uni.pred p, %p0, -1;", 40},
                    [](uint64_t t) -> uint64_t { return t >= 32; });
  expect_per_thread({"shr.u32 %r0, t, 2; match.any.sync.b32 r, %r0, -1;", 32},
                    [](uint64_t t) { return uint64_t{15} << t / 4 * 4; });
  expect_per_thread({"min.u32 %r0, t, 9; match.all.sync.b32 r|%p0, %r0, -1;", 40},
                    [](uint64_t t) -> uint64_t { return t < 32 ? 0 : 0xFF; });
  expect_per_thread({"mov.u32 r, %lanemask_lt;", 32},
                    [](uint64_t t) { return (uint64_t{1} << t) - 1; });
}

TEST(PtxCollective, BarriersReduceOverTheBlock) {
  const std::string below_50 = "setp.lt.u32 %p0, t, 50;";
  const auto all_give = [](uint64_t value) { return std::vector<uint64_t>(200, value); };
  EXPECT_EQ(results_of({below_50 + "bar.red.popc.u32 r, 0, %p0;", 100, 2}), all_give(50));
  EXPECT_EQ(results_of({below_50 + "bar.red.or.pred p, 0, !%p0;", 100, 2}), all_give(1));
  EXPECT_EQ(results_of({below_50 + "bar.red.and.pred p, 0, %p0;", 100, 2}), all_give(0));
  EXPECT_EQ(results_of({below_50 + "bar.red.and.pred p, 0, %p0;", 50, 4}), all_give(1));
}

TEST(PtxCollective, RegistersSurviveABarrier) {
  expect_per_thread({"mul.lo.u32 r, t, 3; bar.sync 0; add.u32 r, r, 1; barrier.sync 0;", 100},
                    [](uint64_t t) { return 3 * t + 1; });
}

TEST(PtxCollective, AShuffleFromAMissingLaneIsAFault) {
  expect_fault({"shfl.sync.down.b32 r, t, 4, 31, -1;", 40}, {"thread (36, 0, 0)", "from lane 8"});
  expect_fault({"setp.ge.u32 %p0, t, 20; @%p0 exit; shfl.sync.idx.b32 r, t, 25, 31, -1;", 32},
               {"from lane 25"});
  expect_fault({"setp.lt.u32 %p0, t, 16; @%p0 shfl.sync.down.b32 r, t, 1, 31, 0xFFFF;", 32},
               {"thread (15, 0, 0)", "from lane 16"});
  expect_fault({"vote.sync.any.pred p, p, 0xFFFF;", 32}, {"thread (16, 0, 0)", "its own mask"});
}

TEST(PtxCollective, LanesThatWaitForEachOtherInDifferentPlacesAreAFault) {
  expect_fault({"setp.lt.u32 %p0, t, 16; @%p0 shfl.sync.idx.b32 r, t, 0, 31, -1; bar.sync 0;", 32},
               {"deadlock", "only 0xffff arrive"});
}

TEST(PtxCollective, ADivergentBarrierIsAFault) {
  expect_fault({"setp.lt.u32 %p0, t, 40; @%p0 bar.sync 0;", 64},
               {"divergent barrier", "thread 40 has exited"});
  expect_fault({"setp.ge.u32 %p0, t, 32; @%p0 bar.sync 0;", 64},
               {"thread (32, 0, 0)", "thread 0 has exited"});
  expect_fault({"setp.lt.u32 %p0, t, 32; @%p0 bar.sync 0; @!%p0 bar.sync 0;", 64},
               {"divergent barrier", "thread 32 waits at another"});
}

}  // namespace
}  // namespace stoker::emulator
