#include <gtest/gtest.h>

#include "emulator/ptx_tests/harness.h"

namespace stoker::emulator {
namespace {

TEST(PtxMemory, LoadsExtendToTheirRegister) {
  expect_results({
      {"ld.global.u8 r, [in+0x80];", 0x80},
      {"ld.global.s8 h, [in+0x80];", 0xFF80},
      {"ld.global.s16 d, [in+0x80];", 0xFFFFFFFFFFFF8180},
      {"ld.global.u32 d, [in+0x80];", 0x83828180},
      {"ld.global.nc.L1::no_allocate.L2::128B.f64 d, [in+8];", 0x0F0E0D0C0B0A0908},
      {"add.u64 %d0, in, 32; ld.volatile.u16 h, [%d0+-2];", 0x1F1E},
      {"ld.global.cs.v4.u32 {%r0, _, r, %r3}, [in+16];", 0x1B1A1918},
      {"mov.u64 %d0, in; ld.global.v2.u64 {%d0, d}, [%d0];", 0x0F0E0D0C0B0A0908},
  });
}

TEST(PtxMemory, EachLaneHasItsOwnAddress) {
  expect_per_thread({"mad.lo.u64 %d0, t64, 1001, in; ld.global.u8 r, [%d0];", 64},
                    [](uint64_t t) { return t * 1001 % 256; });
  expect_per_thread({"mad.lo.u64 %d0, t64, 4, out; st.global.v4.u8 [%d0], {t, 1, 0x102, t};"
                     "ld.global.u32 r, [%d0];",
                     40},
                    [](uint64_t t) { return t * 0x01000001 + 0x020100; });
}

TEST(PtxMemory, LocalMemoryIsPrivate) {
  expect_per_thread({".local .align 8 .b8 depot[16]; mov.u64 %d0, depot; st.local.u32 [%d0+4], t;"
                     "bar.sync 0; cvta.local.u64 %d1, %d0; ld.u32 r, [%d1+4];",
                     70},
                    [](uint64_t t) { return t; });
}

TEST(PtxMemory, ParametersCanBeAddressedThroughRegisters) {
  expect_results({
      {"mov.b64 %d0, input; ld.param.u64 %d1, [%d0+8]; setp.eq.u64 p, %d1, out;", 1},
      {"cvta.param.u64 %d0, output; ld.u64 %d1, [%d0]; setp.eq.u64 p, %d1, out;", 1},
  });
}

TEST(PtxMemory, OneGenericLoadMayReachSeveralSpaces) {
  const std::string choose = R"(
    .shared .u32 word;
    setp.eq.u32 %p0, t, 0; @%p0 st.shared.u32 [word], 77; bar.sync 0;
    cvta.shared.u64 %d0, word; setp.lt.u32 %p0, t, 10; selp.b64 %d0, %d0, in, %p0;)";
  expect_per_thread({choose + "ld.u32 r, [%d0];", 40},
                    [](uint64_t t) -> uint64_t { return t < 10 ? 77 : 0x03020100; });
  expect_per_thread({choose + "isspacep.shared p, %d0;", 40},
                    [](uint64_t t) -> uint64_t { return t < 10; });
}

TEST(PtxMemory, VariablesHaveTheirInitialValues) {
  const std::string module = R"(
    .const .align 4 .f32 scales[2] = {0f3F800000, 2.0};
    .global .align 1 .b8 $str[4] = {97, 98};
    .global .align 8 .u64 pointers[] = {0, generic($str)+1};)";
  const auto result = [&](const std::string& body) { return results_of({body, 1, 1, module})[0]; };
  EXPECT_EQ(result("ld.const.f32 r, [scales+4];"), 0x40000000);
  EXPECT_EQ(result("mov.u64 %d0, $str; ld.global.u32 r, [%d0];"), 0x6261);
  EXPECT_EQ(result("ld.global.u64 %d0, [pointers+8]; ld.u8 r, [%d0];"), 98);
}

TEST(PtxMemory, AtomicsReturnTheOldValueAndStoreTheNew) {
  const std::pair<std::string, uint32_t> updates[] = {
      {"add.s32 %r0, [out], -13", 0xFFFFFFFF}, {"min.s32 %r0, [out], -1", 0xFFFFFFFF},
      {"min.u32 %r0, [out], -1", 12},          {"max.u32 %r0, [out], 13", 13},
      {"and.b32 %r0, [out], 10", 8},           {"or.b32 %r0, [out], 10", 14},
      {"xor.b32 %r0, [out], 10", 6},           {"exch.b32 %r0, [out], 5", 5},
      {"cas.b32 %r0, [out], 12, 5", 5},        {"cas.b32 %r0, [out], 11, 5", 12},
      {"inc.u32 %r0, [out], 12", 0},           {"dec.u32 %r0, [out], 7", 7}};
  for (const auto& [update, stored] : updates) {
    EXPECT_EQ(results_of({"st.global.u32 [out], 12; atom.global." + update +
                          "; ld.global.u32 %r1, [out]; mov.b64 d, {%r1, %r0};"})[0],
              uint64_t{12} << 32 | stored)
        << update;
  }
}

TEST(PtxMemory, AtomicsOfAllBlocksAddUp) {
  expect_per_thread(
      {"atom.relaxed.gpu.global.add.u64 d, [count], 1;", 40, 3, ".global .u64 count;"},
      [](uint64_t thread) { return thread; });
}

TEST(PtxMemory, AnAccessOutOfBoundsIsAFaultInEverySpace) {
  expect_fault({"add.u64 %d0, out, t64; st.global.u8 [%d0+1000], 1;", 32},
               {"thread (2, 0, 0)", "wrote 1 byte of global", "Nothing is allocated there."});
  expect_fault({"st.global.u32 [out+1000], 1;"}, {"out of bounds", "the 1002 bytes"});
  expect_fault({"ld.u8 r, [in+-1];"}, {"read 1 byte of global", "out of bounds"});
  expect_fault({"ld.u32 r, [0];"}, {"at 0x0, out of bounds"});
  expect_fault({".shared .b32 a[8], b[8]; add.u32 %r0, a, t4; st.shared.u32 [%r0], 1;", 32},
               {"thread (8, 0, 0)", "shared", "past the end of the 32 bytes"});
  expect_fault({".shared .b32 a[8]; st.shared.u32 [a+-4], 1;"}, {"shared", "out of bounds"});
  expect_fault({".local .b32 a[2]; st.local.u32 [a+8], 1;"}, {"local", "out of bounds"});
  expect_fault({"ld.param.u64 d, [results+8];"}, {"parameter", "out of bounds"});
  expect_fault({"ld.const.u32 r, [c+4];", 1, 1, ".const .u32 c;"}, {"out of bounds"});
}

TEST(PtxMemory, DynamicSharedMemoryHasTheSizeOfTheLaunch) {
  Snippet snippet{
      "add.u32 %r0, dynamic, t4; st.shared.u32 [%r0], 1; mov.u32 r, %dynamic_smem_size;", 10, 1,
      ".extern .shared .align 16 .b8 dynamic[];", 40};
  EXPECT_EQ(results_of(snippet)[9], 40);
  snippet.dynamic_shared_bytes = 39;
  expect_fault(snippet, {"thread (9, 0, 0)", "out of bounds"});
  snippet.dynamic_shared_bytes = 0;
  expect_fault(snippet, {"thread (0, 0, 0)", "out of bounds"});
}

TEST(PtxMemory, AMisalignedAccessIsAFault) {
  expect_fault({"ld.global.v4.u32 {%r0, %r1, %r2, %r3}, [in+8];"}, {"16 bytes", "misaligned"});
  expect_fault({"add.u64 %d0, in, t64; ld.u16 h, [%d0];", 32}, {"thread (1, 0, 0)", "misaligned"});
  expect_fault({".shared .b32 a[8]; st.shared.u32 [a+2], 1;"}, {"shared", "misaligned"});
  expect_fault({".local .b64 a[2]; st.local.u64 [a+4], 1;"}, {"local", "misaligned"});
}

TEST(PtxMemory, ReadingWhatWasNeverWrittenIsAFault) {
  expect_fault({"ld.global.u8 r, [out];"}, {"global", "never written"});
  expect_fault({"st.global.u16 [out], 1; ld.global.u32 r, [out];"}, {"never written"});
  expect_fault({"st.global.u64 [out], 1; ld.global.v2.u64 {%d0, %d1}, [out];"}, {"never written"});
  expect_fault({"red.global.add.u32 [out], 1;"}, {"atomically updated", "never written"});
  expect_fault({"cvta.param.u64 %d0, input; st.u64 [%d0], 0;"}, {"read-only"});
}

TEST(PtxMemory, TwoBlocksMayShareAWordButNotAByte) {
  const std::string own_byte = "mad.wide.u32 %d0, %ctaid.x, 1, out; st.global.u8 [%d0], 1;";
  EXPECT_EQ(fault_of({own_byte + own_byte, 1, 8}), "no fault");
  expect_fault({own_byte + "st.global.u8 [%d0+3], 1;", 1, 8}, {"block (3, 0, 0)", "another block"});
}

TEST(PtxMemory, TheRuntimeLearnsExactlyWhichBytesWereUsed) {
  using Touches = std::vector<FakeMemory::Touch>;
  const std::string flat = "mad.lo.u32 %r0, %ctaid.x, %ntid.x, t;";
  EXPECT_EQ(touches_of({flat + "mad.wide.u32 %d0, %r0, 8, in; ld.u64 d, [%d0+8];", 1000, 5}),
            (Touches{{8, 40000, false}}));
  EXPECT_EQ(touches_of({"mad.lo.u64 %d0, t64, 3, in; ld.u8 r, [%d0+60]; ld.u8 r, [%d0+61];"
                        "st.u8 [%d0+1], 0; red.add.u32 [in+128], 1;",
                        2}),
            (Touches{{60, 2, false}, {63, 2, false}, {1, 1, true}, {4, 1, true}, {128, 4, true}}));
}

}  // namespace
}  // namespace stoker::emulator
