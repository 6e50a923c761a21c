#pragma once

// Include before any Highway header, so that every kernel is built for the same targets.
//
// Each target multiplies compile time, so those that add little are left out. That leaves the
// portable fallback, SSE4, AVX2 and AVX-512 on x86, and NEON on Arm, whose vectors all have a size
// that is known at compile time.

#include <hwy/detect_compiler_arch.h>

#if HWY_ARCH_X86
#define HWY_DISABLED_TARGETS (~(HWY_SCALAR | HWY_EMU128 | HWY_SSE4 | HWY_AVX2 | HWY_AVX3))
#elif HWY_ARCH_ARM_A64
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#endif
