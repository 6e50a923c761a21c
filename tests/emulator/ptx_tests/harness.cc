#include "emulator/ptx_tests/harness.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace stoker::emulator {
namespace {

constexpr std::string_view kPrologue = R"(
.visible .entry _Z7examplev(.param .u64 input, .param .u64 output, .param .u64 results) {
  .reg .b16 h, %h<8>;
  .reg .b32 r, t, t4, %r<8>;
  .reg .b64 d, t64, in, out, %d<8>;
  .reg .pred p, %p<8>;
  mov.b16 h, 0; mov.b32 r, 0; mov.b64 d, 0; mov.pred p, 0;
  mov.u32 t, %tid.x; shl.b32 t4, t, 2; cvt.u64.u32 t64, t;
  ld.param.u64 in, [input]; ld.param.u64 out, [output];
)";

constexpr std::string_view kStoreResult = R"(
  cvt.u64.u16 %d0, h; or.b64 d, d, %d0;
  cvt.u64.u32 %d0, r; or.b64 d, d, %d0;
  selp.b64 %d0, 1, 0, p; or.b64 d, d, %d0;
  mad.lo.u32 %r0, %ctaid.x, %ntid.x, %tid.x;
  ld.param.u64 %d0, [results]; mad.wide.u32 %d0, %r0, 8, %d0;
  st.global.u64 [%d0], d;
)";

struct Run {
  Run(const Snippet& snippet, std::string_view epilogue)
      : input(memory.allocate(65536)), results(uint64_t{snippet.blocks} * snippet.threads) {
    for (uint64_t offset = 0; offset < input.size; ++offset) {
      input.bytes[offset] = static_cast<std::byte>(offset);
      input.written[offset] = 1;
    }
    const Region stored = memory.allocate(results.size() * sizeof(uint64_t));
    const std::array arguments{input.address, memory.allocate(1002).address, stored.address};
    Module module(snippet.module + std::string(kPrologue) + snippet.body + std::string(epilogue) +
                  "\nret; }");
    module.kernel("_Z7examplev")
        .run({{snippet.blocks, 1, 1}, {snippet.threads, 1, 1}, snippet.dynamic_shared_bytes},
             std::as_bytes(std::span(arguments)), memory, &profile);
    std::memcpy(results.data(), stored.bytes, stored.size);
  }

  FakeMemory memory;
  Region input;
  std::vector<uint64_t> results;
  LaunchProfile profile;
};

}  // namespace

Region FakeMemory::allocate(uint64_t size) {
  return regions_.emplace_back(Region{(regions_.size() + 1) << 32, size,
                                      bytes_.emplace_back(size).data(),
                                      written_.emplace_back(size).data()});
}

Region FakeMemory::find(uint64_t address) {
  for (const Region& region : regions_) {
    if (address - region.address < region.size) {
      return region;
    }
  }
  throw Fault("Nothing is allocated there.");
}

void FakeMemory::touch(uint64_t address, uint64_t size, bool is_write) {
  touches_.push_back({address, size, is_write});
}

uint64_t FakeMemory::variable(const std::string& name, uint64_t size,
                              std::span<const std::byte> initial) {
  if (!variables_.contains(name)) {
    const Region region = allocate(size);
    std::ranges::copy(initial, region.bytes);
    std::fill_n(region.written, size, 1);
    variables_[name] = region.address;
  }
  return variables_[name];
}

std::vector<uint64_t> results_of(const Snippet& snippet) {
  return Run(snippet, kStoreResult).results;
}

std::string fault_of(const Snippet& snippet) {
  try {
    results_of(snippet);
  } catch (const Fault& fault) {
    return fault.what();
  }
  return "no fault";
}

LaunchProfile profile_of(const Snippet& snippet) { return Run(snippet, "").profile; }

std::vector<FakeMemory::Touch> touches_of(const Snippet& snippet) {
  const Run run(snippet, "");
  std::vector<FakeMemory::Touch> touches = run.memory.touches();
  for (FakeMemory::Touch& touch : touches) {
    touch.address -= run.input.address;
  }
  return touches;
}

void expect_results(std::initializer_list<Case> cases) {
  constexpr uint32_t kThreads = 34;
  for (const auto& [body, expected] : cases) {
    const std::vector<uint64_t> results = results_of({std::string(body), kThreads});
    EXPECT_EQ(std::ranges::count(results, expected), kThreads)
        << body << std::hex << " gave 0x" << results.front() << " and 0x" << results.back()
        << ", not 0x" << expected;
  }
}

void expect_per_thread(const Snippet& snippet, uint64_t (*expected)(uint64_t)) {
  const std::vector<uint64_t> results = results_of(snippet);
  for (uint64_t thread = 0; thread < results.size(); ++thread) {
    ASSERT_EQ(results[thread], expected(thread))
        << "in thread " << thread << " of " << snippet.body;
  }
}

void expect_fault(const Snippet& snippet, std::initializer_list<std::string_view> parts) {
  const std::string message = fault_of(snippet);
  for (const std::string_view part : parts) {
    EXPECT_NE(message.find(part), std::string::npos)
        << snippet.body << "\ngave: " << message << "\nwhich lacks: " << part;
  }
}

}  // namespace stoker::emulator
