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

/// Makes a handler from a lambda without captures, by its signature. `bool` is a predicate.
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
    for_independent_lanes(lanes, [=](int lane) {
      result[lane] = to_word(Lambda()(from_word<Sources>(sources[lane])...));
    });
  }

  static constexpr LanewiseHandler kHandler{run,
                                            sizeof(Result) == 8,
                                            std::is_integral_v<Result> && std::is_signed_v<Result>,
                                            sizeof...(Sources),
                                            {(sizeof(Sources) == 8)...}};
};

}  // namespace stoker::emulator::ptx
