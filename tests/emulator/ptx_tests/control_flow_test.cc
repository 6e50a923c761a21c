#include <gtest/gtest.h>

#include <array>

#include "emulator/ptx_tests/harness.h"

namespace stoker::emulator {
namespace {

TEST(PtxControlFlow, LanesLeaveALoopAtDifferentTimes) {
  expect_per_thread({R"(
    mov.u32 %r0, t;
  again:
    setp.eq.u32 %p0, %r0, 0;
    @%p0 bra done;
    add.u32 r, r, %r0;
    sub.u32 %r0, %r0, 1;
    bra.uni again;
  done:)",
                     70},
                    [](uint64_t t) { return t * (t + 1) / 2; });
}

TEST(PtxControlFlow, LanesMeetAgainEvenIfABranchIsPlacedLast) {
  expect_per_thread({R"(
    setp.lt.u32 %p0, t, 5;
    @%p0 bra cold;
  join:
    activemask.b32 r;
    bra done;
  cold:
    bra join;
  done:)",
                     32},
                    [](uint64_t) -> uint64_t { return 0xFFFFFFFF; });
}

TEST(PtxControlFlow, LanesMeetAgainEvenIfALoopFollowsItsExit) {
  expect_per_thread({R"(
    mov.u32 %r0, t;
    bra again;
  after:
    activemask.b32 r;
    bra done;
  again:
    setp.eq.u32 %p0, %r0, 0;
    @%p0 bra after;
    sub.u32 %r0, %r0, 1;
    bra again;
  done:)",
                     32},
                    [](uint64_t) -> uint64_t { return 0xFFFFFFFF; });
}

TEST(PtxControlFlow, ATableChoosesEachLanesTarget) {
  const std::string table = R"(
  table: .branchtargets zero, one, zero;
    brx.idx %r0, table;
  zero: add.u32 r, r, 10;
  one: add.u32 r, r, 1;)";
  expect_per_thread({"rem.u32 %r0, t, 3;" + table, 40},
                    [](uint64_t t) -> uint64_t { return t % 3 == 1 ? 1 : 11; });
  expect_fault({"mov.u32 %r0, t;" + table, 40}, {"thread (3, 0, 0)", "target 3 of only 3"});
}

TEST(PtxControlFlow, BracesScopeRegistersAndLabels) {
  expect_results({{R"(
    mov.u32 r, 1;
    { .reg .b32 r; mov.u32 r, 50; bra skip; trap; skip: }
    { .reg .b32 a, b; /* A comment. */ mov.u32 a, 2; bra skip; trap; skip: add.u32 r, r, a; })",
                   3}});
}

TEST(PtxControlFlow, CallsPassArgumentsAndReturnEarly) {
  const std::string module = R"(
    .func (.param .b32 result) larger(.param .align 8 .b8 pair[8]);
    .func (.param .b32 result) larger(.param .align 8 .b8 pair[8]) {
      .reg .b32 %r<2>;
      .reg .pred p;
      ld.param.v2.u32 {%r0, %r1}, [pair];
      st.param.b32 [result+0], %r0;
      setp.gt.u32 p, %r0, %r1;
      @p ret;
      st.param.b32 [result+0], %r1;
      ret;
    })";
  const std::string call = R"({
    .param .align 8 .b8 argument[8];
    .param .b32 returned;
    st.param.v2.b32 [argument+0], {t, %r0};
    call.uni (returned), larger, (argument);
    ld.param.b32 %r1, [returned+0];
    add.u32 r, r, %r1; })";
  expect_per_thread({"mov.u32 %r0, 7;" + call + "mov.u32 %r0, 20;" + call, 40, 1, module},
                    [](uint64_t t) { return (t > 7 ? t : 7) + (t > 20 ? t : 20); });
}

TEST(PtxControlFlow, SpecialRegistersDescribeTheLaunch) {
  Module module(R"(
    .version 9.0
    .target sm_75
    .address_size 64
    .entry shapes(.param .u8 flag, .param .align 16 .b8 pointer[16]) .maxntid 8, 4, 2 {
      .reg .b32 block, thread;
      .reg .b64 address;
      .shared .align 4 .b8 unused[20];
      mad.lo.u32 block, %ctaid.z, %nctaid.y, %ctaid.y;
      mad.lo.u32 block, block, %nctaid.x, %ctaid.x;
      mad.lo.u32 thread, block, %ntid.z, %tid.z;
      mad.lo.u32 thread, thread, %ntid.y, %tid.y;
      mad.lo.u32 thread, thread, %ntid.x, %tid.x;
      ld.param.u64 address, [pointer+8];
      mad.wide.u32 address, thread, 1, address;
      mad.lo.u32 thread, %warpid, WARP_SZ, %laneid;
      st.global.u8 [address], thread;
    })");
  const Kernel& kernel = module.kernel("shapes");
  EXPECT_EQ(kernel.max_threads(), 64);
  EXPECT_EQ(kernel.static_shared_bytes(), 20);
  ASSERT_EQ(kernel.parameters().size(), 2);
  EXPECT_EQ(kernel.parameters()[1].offset, 16);
  EXPECT_EQ(kernel.parameters()[1].size, 16);
  EXPECT_THROW(module.kernel("absent"), Fault);

  FakeMemory memory;
  const Region out = memory.allocate(24 * 60);
  const std::array<uint64_t, 4> arguments{0, 0, 0, out.address};
  kernel.run({{2, 3, 4}, {5, 4, 3}}, std::as_bytes(std::span(arguments)), memory, nullptr);
  for (uint64_t index = 0; index < out.size; ++index) {
    ASSERT_TRUE(out.written[index]);
    ASSERT_EQ(std::to_integer<uint64_t>(out.bytes[index]), index % 60);
  }
}

TEST(PtxControlFlow, TrapsAssertionsAndEndlessLoopsAreFaults) {
  expect_fault({"setp.eq.u32 %p0, %ctaid.x, 2; setp.eq.and.u32 %p0, t, 37, %p0; @%p0 trap;", 64, 3},
               {"example()", "block (2, 0, 0)", "thread (37, 0, 0)", "trap"});
  expect_fault({"call.uni __assertfail, ();"}, {"assertion failed"});
  // Fences take no time to run, so this spends the budget quickly.
  std::string fences;
  for (int count = 0; count < 1000; ++count) {
    fences += "membar.gl;";
  }
  expect_fault({"again:" + fences + "bra again;"}, {"endless loop"});
}

TEST(PtxControlFlow, AFaultNamesTheSourceOutsideTheToolkit) {
  const std::string files = R"(
    .file 1 "/project/copy.cu"
    .file 2 "/project/include/stoker/load.cuh"
    .file 3 "/toolkit/include/cub/block.cuh"
    .func stop() { .loc 3 9 1
      trap; })";
  expect_fault({R"(.loc 1 40 3
                   .loc 2 12 5, function_name $L__info_string0, inlined_at 1 40 3
                   .loc 3 700 1, function_name $L__info_string1, inlined_at 2 12 5
                   trap;)",
                1, 1, files},
               {"at /project/include/stoker/load.cuh:12, from /project/copy.cu:40 (PTX line"});
  expect_fault({".loc 1 8 1\n call stop;", 1, 1, files}, {"at /project/copy.cu:8 (PTX line 6)"});
}

TEST(PtxControlFlow, WhatIsNotKnownIsRefusedByName) {
  expect_fault({"\nwobble.u32 r, 1;"}, {"`wobble.u32`", "example()", "PTX line 11", "opcode"});
  expect_fault({"add.wobbly.u32 r, 1, 2;"}, {"`.wobbly`"});
  expect_fault({"add.u32 r, 1;"}, {"wrong number of operands"});
  expect_fault({"add.u64 r, 1, 2;"}, {"cannot hold"});
  expect_fault({"mov.u32 %r8, 1;"}, {"`%r8`"});
  expect_fault({"mov.u32 r, %clock;"}, {"`%clock`"});
  expect_fault({"bra nowhere;"}, {"`nowhere`"});
  expect_fault({"call vprintf, ();"}, {"`vprintf`"});
  expect_fault({"bar.sync 1, 64;"}, {"whole block"});
  expect_fault({"call self;", 1, 1, ".func self() { call self; }"}, {"recursion"});
  expect_fault({"mov.u32 r, 12x;"}, {"PTX line 10", "a number", "`12x`"});
  expect_fault({"{"}, {"the end"});
}

}  // namespace
}  // namespace stoker::emulator
