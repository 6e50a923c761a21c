#include <gtest/gtest.h>

#include "emulator/ptx_tests/harness.h"

namespace stoker::emulator {
namespace {

/// Each thread has a word at `own`, and its neighbor's is at `next`, a given distance away.
Snippet sharing(const std::string& body, int distance, uint32_t blocks = 1) {
  return {
      ".shared .align 16 .b32 words[64]; .reg .b32 own, next; add.u32 own, words, t4;"
      "xor.b32 next, t4, " +
          std::to_string(4 * distance) + "; add.u32 next, next, words;" + body,
      64, blocks};
}

const std::string kWriteOwn = "st.shared.u32 [own], t;";
const std::string kReadNext = "ld.shared.u32 r, [next];";
const std::string kBlockBarrier = "bar.sync 0;";
const std::string kWarpBarrier = "bar.warp.sync -1;";

TEST(PtxSharedRace, ABlockBarrierOrdersAllThreads) {
  expect_per_thread(
      sharing(kWriteOwn + kBlockBarrier + kReadNext + kBlockBarrier + kWriteOwn, 32, 2),
      [](uint64_t t) { return t % 64 ^ 32; });
}

TEST(PtxSharedRace, LanesOfAWarpAreNotOrderedByRunningTogether) {
  expect_fault(sharing(kWriteOwn + kReadNext, 1),
               {"thread (0, 0, 0)", "race with thread 1, which wrote"});
}

TEST(PtxSharedRace, AWarpBarrierOrdersItsOwnWarpOnly) {
  const std::string exchange =
      kWriteOwn + kBlockBarrier + kWriteOwn + kWarpBarrier + kReadNext + kWarpBarrier + kWriteOwn;
  EXPECT_EQ(fault_of(sharing(exchange, 1)), "no fault");
  expect_fault(sharing(exchange, 32), {"thread (32, 0, 0)", "race with thread 0, which read"});
}

TEST(PtxSharedRace, AWarpBarrierOrdersTheLanesInItsMaskOnly) {
  const std::string halves = kWriteOwn +
                             "setp.lt.u32 %p0, %laneid, 16; selp.b32 %r0, 0xFFFF, 0xFFFF0000, %p0;"
                             "bar.warp.sync %r0;" +
                             kReadNext;
  EXPECT_EQ(fault_of(sharing(halves, 8)), "no fault");
  expect_fault(sharing(halves, 16), {"race with thread 16"});
}

TEST(PtxSharedRace, LanesMayMeetAtDifferentWarpBarriers) {
  EXPECT_EQ(
      fault_of(sharing(kWriteOwn + "setp.lt.u32 %p0, %laneid, 16; @%p0 bra low;" + kWarpBarrier +
                           "bra join; low:" + kWarpBarrier + "join:" + kReadNext,
                       16)),
      "no fault");
}

TEST(PtxSharedRace, OrderPassesThroughAThirdLane) {
  const std::string relay = R"(
    setp.eq.u32 %p0, t, 0; @%p0 st.shared.u32 [words], 1;
    setp.lt.u32 %p0, t, 2; @%p0 bar.warp.sync 3;
    sub.u32 %r0, t, 1; setp.lt.u32 %p0, %r0, 2; @%p0 bar.warp.sync 6;)";
  const std::string read = "@%p0 ld.shared.u32 r, [words];";
  EXPECT_EQ(fault_of(sharing(relay + "setp.eq.u32 %p0, t, 2;" + read, 0)), "no fault");
  expect_fault(sharing(relay + "setp.eq.u32 %p0, t, 3;" + read, 0), {"race with thread 0"});
}

TEST(PtxSharedRace, AShuffleOrdersNothing) {
  expect_fault(sharing(kWriteOwn + "shfl.sync.idx.b32 r, t, 0, 31, -1;" + kReadNext, 1), {"race"});
}

TEST(PtxSharedRace, AWriteAfterAnyOtherThreadsReadIsARace) {
  const std::string all_read = kWriteOwn + kBlockBarrier + "ld.shared.u32 r, [words];";
  const auto then_write = [&](const std::string& barrier, const std::string& thread) {
    return sharing(
        all_read + barrier + "setp.eq.u32 %p0, t, " + thread + "; @%p0 st.shared.u32 [words], 1;",
        0);
  };
  expect_fault(then_write("", "0"), {"race with thread 1, which read"});
  expect_fault(then_write(kWarpBarrier, "63"), {"race with thread 0, which read"});
  EXPECT_EQ(fault_of(then_write(kBlockBarrier, "63")), "no fault");
}

TEST(PtxSharedRace, AThreadMayUpdateWhatOthersReadBeforeAWarpBarrier) {
  EXPECT_EQ(fault_of(sharing(kWriteOwn + kWarpBarrier + kReadNext + kWarpBarrier +
                                 "ld.shared.u32 r, [own];" + kWriteOwn,
                             1)),
            "no fault");
}

TEST(PtxSharedRace, WritesRaceOnlyIfTheyShareAByte) {
  const std::string own_byte = "add.u32 %r0, words, t; st.shared.u8 [%r0], 1;";
  EXPECT_EQ(fault_of(sharing(own_byte, 0)), "no fault");
  expect_fault(sharing(own_byte + kWriteOwn, 0), {"race with thread 1, which wrote"});
  expect_fault(sharing("st.shared.u32 [words], 1;", 0), {"thread (1, 0, 0)", "race with thread 0"});
}

TEST(PtxSharedRace, AtomicsRaceWithPlainAccessesOnly) {
  const std::string count = kWriteOwn + kBlockBarrier + "red.shared.add.u32 [words], 1;";
  const std::string read = "ld.shared.u32 r, [words];";
  EXPECT_EQ(results_of(sharing(count + kBlockBarrier + read, 0))[0], 64);
  expect_fault(sharing(count + read, 0), {"race"});
  expect_fault(sharing(kWriteOwn + "red.shared.add.u32 [words], 1;", 0), {"race with thread 0"});
}

TEST(PtxSharedRace, EachBlockStartsWithNothingWritten) {
  expect_fault(
      sharing("setp.eq.u32 %p0, %ctaid.x, 0; @%p0 " + kWriteOwn + kBlockBarrier + kReadNext, 1, 2),
      {"block (1, 0, 0)", "shared", "never written"});
}

TEST(PtxSharedRace, OnlyCubMayReadWhatWasNeverWritten) {
  Snippet snippet = sharing(".loc 1 5 1\n" + kReadNext, 1);
  snippet.module = R"(.file 1 "/toolkit/include/cub/block_scan.cuh")";
  EXPECT_EQ(fault_of(snippet), "no fault");
  snippet.module = R"(.file 1 "/project/scan.cu")";
  expect_fault(snippet, {"scan.cu:5", "never written"});
}

}  // namespace
}  // namespace stoker::emulator
