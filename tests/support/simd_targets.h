#pragma once

#include <stoker/kernels/simd.h>

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace stoker::testing {

/// Runs `check` once with dispatch pinned to each instruction set that this processor has.
template <class Check>
void for_each_simd_target(const Check& check) {
  struct Unpin {
    ~Unpin() { pin(0); }
    static void pin(int64_t target) {
      hwy::SetSupportedTargetsForTest(target);
      hwy::GetChosenTarget().DeInit();
    }
  } const unpin;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    Unpin::pin(target);
    check();
  }
}

}  // namespace stoker::testing
