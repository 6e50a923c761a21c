#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace stoker::emulator::ptx {

/// Where an instruction comes from.
struct Origin {
  uint32_t ptx_line = 0;
  /// From `SourceLines::add`, or zero if it is not known.
  uint32_t source = 0;
};

/// The lines of C++ behind a kernel, each with the line that called its function.
class SourceLines {
 public:
  /// Returns a number for the line. `caller` is an earlier number, or zero.
  uint32_t add(std::string_view file, uint64_t line, uint32_t caller);

  /// Such as "load.cuh:12, from copy.cu:40 (PTX line 99)". Leaves out the toolkit's headers.
  std::string describe(Origin origin) const;

  /// Whether the instruction is CUB's own, and not of a function that CUB calls.
  bool is_in_cub(Origin origin) const;

 private:
  struct Line {
    std::string_view file;
    uint64_t number = 0;
    uint32_t caller = 0;
  };

  std::vector<Line> lines_{1};
};

}  // namespace stoker::emulator::ptx
