#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// The devices that the stand-in pretends to be, and which of them a thread uses.

namespace stoker::emulator {

inline constexpr int kDeviceCount = 2;
inline constexpr int kComputeMajor = 9;
inline constexpr int kMultiprocessors = 4;
inline constexpr int64_t kMemoryBytes = int64_t{4} << 30;
inline constexpr int kMaxBlockThreads = 1024;
inline constexpr std::array<int, 3> kMaxBlock{1024, 1024, 64};
inline constexpr std::array<int, 3> kMaxGrid{INT32_MAX, 65535, 65535};
inline constexpr int kDefaultSharedBytes = 48 << 10;
inline constexpr int kMaxSharedBytes = 227 << 10;

/// Refuses a number that is no device's.
void require_device(int device);

/// One thread's current contexts. The only contexts are the devices' primary ones.
class ContextStack {
 public:
  static constexpr int kNone = -1;

  static ContextStack& of_this_thread();

  /// The device of the current context, or `kNone`.
  int top() const { return depth_ == 0 ? kNone : devices_[depth_ - 1]; }
  void replace_top(int device);
  void push(int device);
  int pop();

 private:
  // It has no destructor, so it still works while its thread or the process ends.
  std::array<int, 32> devices_{};
  size_t depth_ = 0;
};

/// This thread's device. It becomes device 0 if there is none yet.
int current_device();

}  // namespace stoker::emulator
