#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "emulator/ptx/program.h"

namespace stoker::emulator::ptx {

/// A handler that applies a function to each lane, and the widths of the rows that it takes.
struct LanewiseHandler {
  Handler run = nullptr;
  bool has_wide_result = false;
  bool has_signed_result = false;
  size_t source_count = 0;
  std::array<bool, 5> has_wide_source{};
};

/// Whether it is quicker to visit these lanes than to compute all and keep some.
bool are_few(LaneMask lanes);

void copy_lanes(LaneMask lanes, const uint32_t* from, uint32_t* to);
void copy_lanes(LaneMask lanes, const uint64_t* from, uint64_t* to);

/// Makes a handler from a lambda without captures, by its signature. `bool` is a predicate. The
/// lambda also sees what idle lanes hold, so it must accept any value that is not a constant.
template <class Lambda, class Method = decltype(&Lambda::operator())>
struct Lanewise;

template <class Lambda, class Result, class... Sources>
struct Lanewise<Lambda, Result (Lambda::*)(Sources...) const> {
  static void run(Warp& warp, const Instruction& instruction, LaneMask lanes) {
    [&]<size_t... Index>(std::index_sequence<Index...>) {
      apply(lanes, warp.row<Result>(instruction.operands[0]),
            warp.row<Sources>(instruction.operands[Index + 1])...);
    }(std::index_sequence_for<Sources...>());
  }

  [[gnu::always_inline]] static void apply(LaneMask lanes, Word<Result>* result,
                                           const Word<Sources>*... sources) {
    const auto compute = [=](int lane) {
      return to_word(Lambda()(from_word<Sources>(sources[lane])...));
    };
    if (lanes != kAllLanes && are_few(lanes)) {
      return for_each_lane(lanes, [=](int lane) { result[lane] = compute(lane); });
    }
    PerLane<Word<Result>> spare;
    Word<Result>* all = lanes == kAllLanes ? result : spare.data();
    for_independent_lanes(kAllLanes, [=](int lane) { all[lane] = compute(lane); });
    if (lanes != kAllLanes) {
      copy_lanes(lanes, all, result);
    }
  }

  static constexpr LanewiseHandler kHandler{run,
                                            sizeof(Result) == 8,
                                            std::is_integral_v<Result> && std::is_signed_v<Result>,
                                            sizeof...(Sources),
                                            {(sizeof(Sources) == 8)...}};
};

}  // namespace stoker::emulator::ptx
