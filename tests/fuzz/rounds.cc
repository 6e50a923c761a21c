#include "fuzz/rounds.h"

#include <gtest/gtest.h>
#include <stoker/core/error.h>
#include <stoker/core/hash.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>

namespace stoker::testing {
namespace {

constexpr size_t kMachineBytes = size_t{16} << 20;
constexpr size_t kHugeBytes = size_t{256} << 20;
constexpr unsigned kHangSeconds = 120;

std::atomic<size_t> huge_request{0};
int64_t present_round = 0;
std::string announced;

int64_t setting(const char* name, int64_t otherwise) {
  const char* const text = std::getenv(name);
  return text == nullptr ? otherwise : std::stoll(text);
}

/// Where a mutated name is looked up or written.
class WorkingFolder {
 public:
  WorkingFolder() {
    std::filesystem::create_directory(own_);
    std::filesystem::current_path(own_);
    setenv("STOKER_SCAN_CACHE_DIRECTORY", (own_ / "scans").c_str(), /*overwrite=*/1);
  }
  WorkingFolder(const WorkingFolder&) = delete;
  WorkingFolder& operator=(const WorkingFolder&) = delete;
  ~WorkingFolder() {
    std::error_code ignored;
    std::filesystem::current_path(before_, ignored);
    std::filesystem::remove_all(own_, ignored);
  }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
  std::filesystem::path own_ =
      std::filesystem::temp_directory_path() / concat("stoker-fuzz-", getpid());
};

void report(std::string_view fault) {
  ADD_FAILURE() << "round " << present_round << ": " << fault << '\n' << announced;
}

}  // namespace

// The linker's --wrap sends Stoker's calls here.

void* unwrapped_new(size_t bytes) asm("__real__Znwm");
void* wrapped_new(size_t bytes) asm("__wrap__Znwm");
int wrapped_sysinfo(struct sysinfo* info) asm("__wrap_sysinfo");

void* wrapped_new(size_t bytes) {
  if (bytes > kHugeBytes) {
    huge_request = bytes;
    throw std::bad_alloc();
  }
  return unwrapped_new(bytes);
}

int wrapped_sysinfo(struct sysinfo* info) {
  info->totalram = kMachineBytes;
  info->totalswap = 0;
  info->mem_unit = 1;
  return 0;
}

void announce(std::string what) {
  announced = std::move(what);
  if (setting("STOKER_FUZZ_FACTOR", 1) > 1) {
    std::fputs(concat("round ", present_round, ": ", announced, '\n').c_str(), stderr);
  }
}

bool succeeds(FunctionRef<void()> attempt) {
  bool has_thrown = true;
  try {
    attempt();
    has_thrown = false;
  } catch (const InternalError& error) {
    report(error.what());
  } catch (const Error& error) {
    EXPECT_STRNE(error.what(), "");
  } catch (const std::exception& error) {
    report(error.what());
  }
  if (const size_t bytes = huge_request.exchange(0)) {
    report(concat("it asked for ", bytes, " bytes"));
  }
  return !has_thrown;
}

int64_t play_rounds(int64_t count, FunctionRef<void(Dice&)> play) {
  const WorkingFolder folder;
  const int64_t factor = setting("STOKER_FUZZ_FACTOR", 1);
  const uint64_t key =
      derive_key(factor, ::testing::UnitTest::GetInstance()->current_test_info()->name());
  int64_t finished = 0;
  present_round = setting("STOKER_FUZZ_FIRST_ROUND", 0);
  for (; present_round < count * factor; ++present_round) {
    Dice dice(derive_key(key, present_round));
    alarm(kHangSeconds);
    finished += succeeds([&] { play(dice); }) ? 1 : 0;
  }
  alarm(0);
  return finished;
}

}  // namespace stoker::testing
