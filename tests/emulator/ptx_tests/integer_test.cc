#include <gtest/gtest.h>

#include "emulator/ptx_tests/harness.h"

namespace stoker::emulator {
namespace {

TEST(PtxInteger, SumsWrapOrSaturate) {
  expect_results({
      {"add.s32 r, 0x7FFFFFFF, 1;", 0x80000000},
      {"add.sat.s32 r, 0x7FFFFFFF, 1;", 0x7FFFFFFF},
      {"sub.sat.s32 r, -2, 0x7FFFFFFF;", 0x80000000},
      {"add.u16 h, 0xFFFF, 3;", 2},
      {"sub.s64 d, 0, 1;", 0xFFFFFFFFFFFFFFFF},
      {"neg.s16 h, 1;", 0xFFFF},
      {"abs.s32 r, -7;", 7},
      {"abs.s32 r, 0x80000000;", 0x80000000},
      {"min.s32 r, -1, 1;", 0xFFFFFFFF},
      {"min.u32 r, -1, 1;", 1},
      {"max.s16 h, 0x8000, 5;", 5},
      {"sad.s32 r, -3, 4, 10;", 17},
  });
}

TEST(PtxInteger, ProductsKeepThePartThatIsAskedFor) {
  expect_results({
      {"mul.lo.s32 r, 0x10001, 0x10001;", 0x20001},
      {"mul.lo.u16 h, 0xFFFF, 0xFFFF;", 1},
      {"mul.hi.u32 r, -1, -1;", 0xFFFFFFFE},
      {"mul.hi.s32 r, -1, -1;", 0},
      {"mul.hi.u64 d, -1, 16;", 15},
      {"mul.hi.s64 d, -1, 16;", 0xFFFFFFFFFFFFFFFF},
      {"mul.wide.s32 d, -2, 3;", 0xFFFFFFFFFFFFFFFA},
      {"mul.wide.u32 d, -2, 3;", 0x2FFFFFFFA},
      {"mul.wide.s16 r, -2, 3;", 0xFFFFFFFA},
      {"mad.lo.s64 d, 6, 7, -2;", 40},
      {"mad.hi.u32 r, 0x80000000, 6, 10;", 13},
      {"mad.wide.s32 d, -1, 2, 0x100000000;", 0xFFFFFFFE},
      {"mul24.lo.s32 r, 0xFFFFFF, 5;", 0xFFFFFFFB},
      {"mad24.hi.u32 r, 0xFF800000, 0x800000, 1;", 0x40000001},
  });
}

TEST(PtxInteger, DivisionTruncates) {
  expect_results({
      {"div.s32 r, -7, 2;", 0xFFFFFFFD},
      {"rem.s32 r, -7, 2;", 0xFFFFFFFF},
      {"div.u32 r, 7, -1;", 0},
      {"div.u64 d, -1, 0x100000000;", 0xFFFFFFFF},
      {"rem.u16 h, 0xFFFF, 10;", 5},
      {"div.s64 d, 0x8000000000000000, -1;", 0x8000000000000000},
      {"rem.s32 r, 0x80000000, -1;", 0},
  });
}

TEST(PtxInteger, DivisionByZeroIsAFaultOnlyWhereItRuns) {
  expect_fault({"sub.s32 %r0, t, 5; div.u32 r, 1, %r0;", 32}, {"thread (5, 0, 0)", "by zero"});
  expect_per_thread({"setp.ne.u32 %p0, t, 0; @%p0 div.u32 r, 60, t;", 32},
                    [](uint64_t t) { return t == 0 ? 0 : 60 / t; });
}

TEST(PtxInteger, IdleLanesKeepTheirValues) {
  expect_per_thread({"mov.u64 d, 0x500000000; setp.lt.u32 %p0, t, 37; @%p0 mul.wide.u32 d, t, 2;"
                     "setp.lt.u32 %p0, t, 25; @%p0 add.u64 d, d, 1;",
                     64},
                    [](uint64_t t) { return t < 37 ? 2 * t + (t < 25 ? 1 : 0) : 0x500000000; });
}

TEST(PtxInteger, CarriesPassAlongAChain) {
  expect_results({
      {"add.cc.u32 %r0, -1, 1; addc.cc.u32 %r1, -1, 0; addc.u32 r, 5, 0;", 6},
      {"add.cc.u32 %r0, -2, 1; addc.u32 r, 5, 0;", 5},
      {"mov.b64 %d0, -1; add.cc.s64 %d0, %d0, %d0; addc.s64 d, 0, 0;", 1},
      {"sub.cc.u32 %r0, 0, 1; subc.cc.u32 %r1, 7, 7; subc.u32 r, 5, 0;", 4},
      {"sub.cc.u32 %r0, 1, 1; subc.u32 r, 5, 0;", 5},
      // (2^32 - 1)^2 + 2^32 - 1 is 2^64 - 2^32.
      {"mad.lo.cc.u32 %r0, -1, -1, -1; madc.hi.u32 %r1, -1, -1, 0; mov.b64 d, {%r0, %r1};",
       0xFFFFFFFF00000000},
  });
}

TEST(PtxInteger, ShiftsClampTheirCount) {
  expect_results({
      {"shl.b32 r, 3, 31;", 0x80000000},
      {"shl.b32 r, 3, 32;", 0},
      {"shr.s32 r, -8, 1;", 0xFFFFFFFC},
      {"shr.s32 r, -8, 99;", 0xFFFFFFFF},
      {"shr.u64 d, -1, 64;", 0},
      {"mov.u32 %r0, 60; shr.u64 d, -1, %r0;", 15},
      {"mov.u32 %r0, 40; shl.b64 d, 1, %r0;", 0x10000000000},
      {"shr.s16 h, 0x8000, 4;", 0xF800},
      {"shl.b16 %h0, 0x1234, 8; shr.u16 h, %h0, 4;", 0x0340},
      {"shf.l.wrap.b32 r, 0x89ABCDEF, 0x01234567, 40;", 0x23456789},
      {"shf.r.wrap.b32 r, 0x89ABCDEF, 0x01234567, 8;", 0x6789ABCD},
      {"shf.r.clamp.b32 r, 0x89ABCDEF, 0x01234567, 40;", 0x01234567},
  });
}

TEST(PtxInteger, BitFieldsAndCounts) {
  expect_results({
      {"bfe.u32 r, 0x12345678, 8, 12;", 0x456},
      {"bfe.s32 r, 0x00000F00, 8, 4;", 0xFFFFFFFF},
      {"bfe.s32 r, 0x80000000, 28, 8;", 0xFFFFFFF8},
      {"bfe.s64 d, -1, 3, 0;", 0},
      {"bfi.b32 r, 0xAB, 0x12345678, 8, 4;", 0x12345B78},
      {"bfi.b64 d, 0xABCD, 1, 56, 32;", 0xCD00000000000001},
      {"bfind.u32 r, 0x500;", 10},
      {"bfind.s32 r, -9;", 3},
      {"bfind.shiftamt.u64 r, 1;", 63},
      {"bfind.u32 r, 0;", 0xFFFFFFFF},
      {"brev.b32 r, 0x00000013;", 0xC8000000},
      {"clz.b64 r, 0xFFFF;", 48},
      {"clz.b32 r, 0;", 32},
      {"popc.b64 r, 0xF00000000000000F;", 8},
  });
}

TEST(PtxInteger, Logic) {
  expect_results({
      {"and.b32 r, 12, 10;", 8},
      {"or.b64 d, 0x100000000, 1;", 0x100000001},
      {"xor.b16 h, 12, 10;", 6},
      {"not.b16 h, 1;", 0xFFFE},
      {"cnot.b32 r, 0;", 1},
      {"mov.pred %p0, -1; xor.pred p, %p0, 1;", 0},
      {"mov.pred %p0, 0; not.pred p, %p0;", 1},
      // These three operands give back the table itself.
      {"lop3.b32 r, 0xF0, 0xCC, 0xAA, 0x6A;", 0x6A},
      {"lop3.b32 r, 0xF0, 0xCC, 0xAA, 0x1D;", 0xFFFFFF1D},
      {"prmt.b32 r, 0x33221100, 0x77665544, 0x0527;", 0x00552277},
      {"prmt.b32 r, 0x00007F80, 0, 0x9880;", 0x00FFFF80},
  });
}

TEST(PtxInteger, PackedBytesAndHalves) {
  expect_results({
      {"dp4a.u32.u32 r, 0x010203FF, 0x05060702, 100;", 100 + 5 + 12 + 21 + 510},
      {"dp4a.s32.u32 r, 0x010203FF, 0x05060702, 100;", 100 + 5 + 12 + 21 - 2},
      {"dp2a.lo.u32.u32 r, 0x01000002, 0x09080403, 1;", 1 + 6 + 1024},
      {"dp2a.hi.s32.s32 r, 0xFFFF0002, 0xFF080403, 1;", 1 + 16 + 1},
      {"vabsdiff4.u32.u32.u32 r, 0x00FF1005, 0xFF000A07, 0;", 0xFFFF0602},
      {"vabsdiff4.u32.u32.u32.add r, 0x00FF1005, 0xFF000A07, 1;", 1 + 255 + 255 + 6 + 2},
      {"vabsdiff2.s32.s32.s32.sat r, 0x80000001, 0x7FFFFFFF, 0;", 0x7FFF0002},
  });
}

TEST(PtxInteger, ComparisonsAndSelections) {
  expect_results({
      {"setp.lt.s32 p, -1, 0;", 1},
      {"setp.lt.u32 p, -1, 0;", 0},
      {"setp.hs.u64 p, 0x100000000, 1;", 1},
      {"setp.gt.s16 p, 0x8000, 0;", 0},
      {"setp.ne.b32 p, 4, 4;", 0},
      {"setp.le.s32 %p0|p, 4, 4;", 0},
      {"mov.pred p, 1; setp.eq.and.s32 p, 4, 4, !p;", 0},
      {"mov.pred %p0, 1; setp.eq.or.s32 p, 4, 5, %p0;", 1},
      {"mov.pred %p0, 1; setp.eq.xor.s32 p, 4, 4, %p0;", 0},
      {"set.ge.u32.s32 r, 2, 2;", 0xFFFFFFFF},
      {"set.lt.f32.s64 r, 1, 2;", 0x3F800000},
      {"mov.pred %p0, 1; selp.b64 d, 0x700000000, 9, %p0;", 0x700000000},
      {"slct.u32.s32 r, 7, 9, -1;", 9},
      {"slct.u32.f32 r, 7, 9, 0f80000000;", 7},
  });
}

TEST(PtxInteger, MovesPackAndUnpack) {
  expect_results({
      {"mov.b16 %h0, -1; mov.b32 r, {%h0, 1};", 0x0001FFFF},
      {"mov.b64 d, {1, 2, 3, 4};", 0x0004000300020001},
      {"mov.b64 {_, r}, 0x1122334455667788;", 0x11223344},
      {"mov.b64 {%h0, %h1, h, %h3}, 0x1122334455667788;", 0x3344},
      {"mov.u32 r, 017;", 15},
      {"mov.u32 r, 0b101U;", 5},
      {"mov.f32 r, -1.5e+0;", 0xBFC00000},
  });
}

TEST(PtxInteger, ConversionsExtendCutOrSaturate) {
  expect_results({
      {"cvt.s64.s32 d, -2;", 0xFFFFFFFFFFFFFFFE},
      {"cvt.u64.u32 d, -2;", 0xFFFFFFFE},
      {"cvt.u32.s8 r, 0x180;", 0xFFFFFF80},
      {"cvt.s8.u32 r, 0x180;", 0xFFFFFF80},
      {"cvt.u16.u64 h, 0x123456789;", 0x6789},
      {"mov.b64 %d0, 0x1FFFFFFFF; cvt.s64.s32 d, %d0;", 0xFFFFFFFFFFFFFFFF},
      {"cvt.sat.u8.s32 r, -5;", 0},
      {"cvt.sat.u8.s32 r, 300;", 255},
      {"cvt.sat.s16.s64 h, -40000;", 0x8000},
      {"cvt.sat.s32.u32 r, -1;", 0x7FFFFFFF},
      {"cvt.sat.u64.s8 d, -1;", 0},
  });
}

}  // namespace
}  // namespace stoker::emulator
