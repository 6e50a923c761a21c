#pragma once

#include <cstdint>
#include <deque>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/ptx/module.h"

namespace stoker::emulator {

/// Allocations that are far apart, and a log of what was touched.
class FakeMemory : public GlobalMemory {
 public:
  struct Touch {
    uint64_t address;
    uint64_t size;
    bool is_write;

    bool operator==(const Touch&) const = default;
  };

  /// Its bytes count as never written.
  Region allocate(uint64_t size);

  Region find(uint64_t address) override;
  void touch(uint64_t address, uint64_t size, bool is_write) override;
  uint64_t variable(const std::string& name, uint64_t size,
                    std::span<const std::byte> initial) override;

  const std::vector<Touch>& touches() const { return touches_; }

 private:
  std::deque<std::vector<std::byte>> bytes_;
  std::deque<std::vector<uint8_t>> written_;
  std::vector<Region> regions_;
  std::map<std::string, uint64_t> variables_;
  std::vector<Touch> touches_;
};

/// The body of the kernel `example()`, and how to launch it. The body may use:
///
/// - `in`, the address of 65,536 bytes, each of which holds the low bits of its offset;
/// - `out`, the address of 1,002 bytes that were never written;
/// - `t`, its `%tid.x`, `t4`, four times that, and `t64`, the same as `t` in 64 bits;
/// - `%h0`, `%r0`, `%d0` and `%p0` up to 7, which have 16, 32 and 64 bits, or are predicates;
/// - one of `h`, `r`, `d` and `p`, of the same types, for its result. They start as zero.
struct Snippet {
  std::string body;
  uint32_t threads = 1;
  uint32_t blocks = 1;
  /// Goes before the kernel.
  std::string module;
  uint64_t dynamic_shared_bytes = 0;
};

/// The result of each thread, block by block.
std::vector<uint64_t> results_of(const Snippet& snippet);

/// The message of the fault, or "no fault".
std::string fault_of(const Snippet& snippet);

/// These leave out the storing of results. Touches are of `in`, and relative to it.
LaunchProfile profile_of(const Snippet& snippet);
std::vector<FakeMemory::Touch> touches_of(const Snippet& snippet);

struct Case {
  std::string_view body;
  uint64_t expected;
};

/// Checks the result of each body, in a full warp and in a partial one.
void expect_results(std::initializer_list<Case> cases);

/// Checks that each thread's result is `expected` of its index in the grid.
void expect_per_thread(const Snippet& snippet, uint64_t (*expected)(uint64_t));

/// Checks that the fault's message has all of `parts`.
void expect_fault(const Snippet& snippet, std::initializer_list<std::string_view> parts);

}  // namespace stoker::emulator
