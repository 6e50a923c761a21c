#include <gtest/gtest.h>

#include "emulator/ptx_tests/harness.h"

namespace stoker::emulator {
namespace {

TEST(PtxFloat, Arithmetic) {
  expect_results({
      {"add.f32 r, 1.5, 2.0;", 0x40600000},
      {"sub.rn.f64 d, 1.0, 3.0;", 0xC000000000000000},
      {"mul.f32 r, -0.5, 0.0;", 0x80000000},
      {"div.rn.f32 r, 1.0, 3.0;", 0x3EAAAAAB},
      {"sqrt.rn.f64 d, 2.0;", 0x3FF6A09E667F3BCD},
      {"neg.f32 r, 0.0;", 0x80000000},
      {"abs.f64 d, -2.0;", 0x4000000000000000},
      {"copysign.f32 r, -1.0, 2.0;", 0xC0000000},
      {"rcp.approx.ftz.f32 r, 4.0;", 0x3E800000},
      {"rsqrt.approx.f64 d, 4.0;", 0x3FE0000000000000},
      {"ex2.approx.f32 r, 3.0;", 0x41000000},
      {"lg2.approx.f32 r, 8.0;", 0x40400000},
      {"sin.approx.f32 r, 1.57079633;", 0x3F800000},
      {"cos.approx.f32 r, 3.14159265;", 0xBF800000},
      {"tanh.approx.f32 r, 20.0;", 0x3F800000},
  });
}

TEST(PtxFloat, FusedMultiplyAddRoundsOnce) {
  // (1 + e)^2 - (1 + 2e) is e^2.
  expect_results({
      {"fma.rn.f32 r, 0f3F800001, 0f3F800001, 0fBF800002;", 0x28800000},
      {"fma.rn.f64 d, 0d3FF0000000000001, 0d3FF0000000000001, 0dBFF0000000000002;",
       0x3970000000000000},
  });
}

TEST(PtxFloat, DirectedRoundingLastsForOneInstruction) {
  expect_results({
      {"div.rz.f32 r, 1.0, 3.0;", 0x3EAAAAAA},
      {"div.rm.f32 r, -1.0, 3.0;", 0xBEAAAAAB},
      {"div.rp.f32 r, -1.0, 3.0;", 0xBEAAAAAA},
      {"add.rp.f64 d, 1.0, 1e-300;", 0x3FF0000000000001},
      {"mul.rz.f32 r, 0f7F7FFFFF, 2.0;", 0x7F7FFFFF},
      {"fma.rm.f32 r, 1.0, 1.0, -1e-30;", 0x3F7FFFFF},
      {"div.rz.f32 %r0, 1.0, 3.0; div.rn.f32 r, 1.0, 3.0;", 0x3EAAAAAB},
  });
}

TEST(PtxFloat, FlushingAndSaturation) {
  expect_results({
      {"add.f32 r, 0f00000001, 0f00000001;", 2},
      {"add.ftz.f32 r, 0f00400000, 0f00400000;", 0},
      {"mul.ftz.f32 r, 0f80800000, 0.5;", 0x80000000},
      {"setp.eq.ftz.f32 p, 0f00000001, 0.0;", 1},
      {"add.sat.f32 r, 0.75, 0.75;", 0x3F800000},
      {"cvt.sat.f32.f32 r, 0f7FC00000;", 0},
      {"cvt.sat.f32.f32 r, -3.0;", 0},
  });
}

TEST(PtxFloat, ExtremaPreferNumbersAndOrderZeros) {
  expect_results({
      {"min.f32 r, 0f7FC00000, 2.0;", 0x40000000},
      {"max.f32 r, 2.0, 0f7FC00000;", 0x40000000},
      {"max.f64 d, -1.0, 2.0;", 0x4000000000000000},
      {"min.f32 r, 0.0, -0.0;", 0x80000000},
      {"max.f32 r, -0.0, 0.0;", 0},
  });
}

TEST(PtxFloat, EveryComparisonOfLessEqualGreaterAndNaN) {
  const std::pair<std::string, std::string_view> truths[] = {
      {"eq", "0100"},  {"ne", "1010"},  {"lt", "1000"},  {"le", "1100"},  {"gt", "0010"},
      {"ge", "0110"},  {"equ", "0101"}, {"neu", "1011"}, {"ltu", "1001"}, {"leu", "1101"},
      {"gtu", "0011"}, {"geu", "0111"}, {"num", "1110"}, {"nan", "0001"}};
  const std::string lefts[] = {"1.0", "2.0", "3.0", "0f7FC00000"};
  for (const auto& [name, truth] : truths) {
    for (size_t index = 0; index < truth.size(); ++index) {
      expect_results(
          {{"setp." + name + ".f32 p, " + lefts[index] + ", 2.0;", truth[index] == '1'}});
    }
  }
}

TEST(PtxFloat, Classes) {
  expect_results({
      {"testp.finite.f32 p, 0f00000001;", 1},
      {"testp.finite.f32 p, 0f7F800000;", 0},
      {"testp.infinite.f64 p, 0dFFF0000000000000;", 1},
      {"testp.notanumber.f32 p, 0f7FC00000;", 1},
      {"testp.number.f32 p, 0f7FC00000;", 0},
      {"testp.subnormal.f32 p, 0f00000001;", 1},
      {"testp.normal.f32 p, 0f00000001;", 0},
  });
}

TEST(PtxFloat, ConversionsToIntegersRoundAndSaturate) {
  expect_results({
      {"cvt.rni.s32.f32 r, 2.5;", 2},
      {"cvt.rni.s32.f64 r, 3.5;", 4},
      {"cvt.rzi.s32.f32 r, -2.7;", 0xFFFFFFFE},
      {"cvt.rmi.s32.f32 r, -2.1;", 0xFFFFFFFD},
      {"cvt.rpi.u32.f32 r, 2.1;", 3},
      {"cvt.rzi.u32.f32 r, -5.0;", 0},
      {"cvt.rzi.s32.f32 r, 2147483648.0;", 0x7FFFFFFF},
      {"cvt.rzi.u64.f64 d, 1e30;", 0xFFFFFFFFFFFFFFFF},
      {"cvt.rzi.u64.f32 d, 0f5F000000;", 0x8000000000000000},
      {"cvt.rni.sat.u8.f32 r, 300.0;", 255},
      {"cvt.rzi.s8.f32 h, -300.0;", 0xFF80},
      {"cvt.rzi.s32.f32 r, 0f7FC00000;", 0},
      {"cvt.rzi.s64.f32 d, 0f7FC00000;", 0x8000000000000000},
      {"cvt.rzi.s32.f64 r, 0d7FF8000000000000;", 0x80000000},
      {"cvt.rni.f32.f32 r, -0.5;", 0x80000000},
      {"cvt.rzi.f64.f64 d, 2.9;", 0x4000000000000000},
  });
}

TEST(PtxFloat, ConversionsToFloatsRoundAsAsked) {
  expect_results({
      {"cvt.rn.f32.s32 r, 16777217;", 0x4B800000},
      {"cvt.rp.f32.s32 r, 16777217;", 0x4B800001},
      {"cvt.rz.f32.u32 r, -1;", 0x4F7FFFFF},
      {"cvt.rm.f32.u32 r, 0;", 0},
      {"cvt.rm.f64.u64 d, 0;", 0},
      {"cvt.rn.f32.u64 r, -1;", 0x5F800000},
      {"cvt.rz.f64.u64 d, -1;", 0x43EFFFFFFFFFFFFF},
      {"cvt.rn.f32.s8 r, 0xFF;", 0xBF800000},
      {"cvt.rn.f32.f64 r, 0.1;", 0x3DCCCCCD},
      {"cvt.rz.f32.f64 r, 0.1;", 0x3DCCCCCC},
      {"cvt.f64.f32 d, 0f3DCCCCCD;", 0x3FB99999A0000000},
  });
}

TEST(PtxFloat, ConversionsOfSixteenBitFloats) {
  expect_results({
      {"cvt.f32.f16 r, 0xC100;", 0xC0200000},
      {"cvt.f32.f16 r, 0x0001;", 0x33800000},
      {"cvt.f32.f16 r, 0x7C00;", 0x7F800000},
      {"cvt.rzi.s32.f16 r, 0xC100;", 0xFFFFFFFE},
      {"cvt.rni.f16.f16 h, 0x4100;", 0x4000},
      {"cvt.rn.f16.s32 h, 2049;", 0x6800},
      {"cvt.rn.f16.s32 h, 2051;", 0x6802},
      {"cvt.rn.f16.f32 h, 65519.0;", 0x7BFF},
      {"cvt.rn.f16.f32 h, 65520.0;", 0x7C00},
      {"cvt.rz.f16.f32 h, 1e9;", 0x7BFF},
      {"cvt.rm.f16.f32 h, -1e9;", 0xFC00},
      {"cvt.rp.f16.f32 h, 1e-30;", 0x0001},
      {"cvt.rn.f16.f32 h, 0f33000000;", 0},
      {"cvt.rn.f16.f32 h, 0f33000001;", 0x0001},
      {"cvt.rn.f16.f32 h, 0f7FC00000;", 0x7FFF},
      // Just above a tie, which rounding to a float first would hide.
      {"cvt.rn.f16.f64 h, 0d3FF0020000000001;", 0x3C01},
      {"cvt.rn.bf16.f32 h, 0f3F818000;", 0x3F82},
      {"cvt.f32.bf16 r, 0xBF82;", 0xBF820000},
  });
}

TEST(PtxFloat, EveryFiniteHalfSurvivesARoundTrip) {
  expect_per_thread({"mad.lo.u32 %r0, %ctaid.x, 1024, t; cvt.u16.u32 %h0, %r0;"
                     "cvt.f32.f16 %r1, %h0; cvt.rn.f16.f32 h, %r1;",
                     1024, 31},
                    [](uint64_t bits) { return bits; });
}

TEST(PtxFloat, HalfArithmetic) {
  // 0x3C00 is 1, 0x4000 is 2, and 0x4200 is 3.
  expect_results({
      {"add.f16 h, 0x3C00, 0x4000;", 0x4200},
      {"mul.f16x2 r, 0x42004000, 0x40004000;", 0x46004400},
      {"fma.rn.f16 h, 0x3C01, 0x3C01, 0xBC02;", 0x0010},
      {"fma.rn.ftz.f16 h, 0x3C01, 0x3C01, 0xBC02;", 0},
      {"sub.sat.f16x2 r, 0x3C004200, 0x42003C00;", 0x00003C00},
      {"neg.f16x2 r, 0xBC003C00;", 0x3C00BC00},
      {"setp.lt.f16 p, 0xBC00, 0x3C00;", 1},
      {"setp.lt.f16x2 %p0|p, 0x3C004200, 0x40004000;", 1},
      {"set.gt.f16x2.f16x2 r, 0x42003C00, 0x40004000;", 0x3C000000},
      {"set.gt.u32.f16x2 r, 0x3C004200, 0x40004000;", 0x0000FFFF},
  });
}

}  // namespace
}  // namespace stoker::emulator
