#pragma once

#include <map>
#include <string>

#include "emulator/ptx/module.h"
#include "emulator/runtime/byte_set.h"
#include "emulator/runtime/device.h"

namespace stoker::emulator {

/// A variable of a module is on a device, but does not count against its limit.
enum class MemoryKind { Device, Variable, Pinned };

struct Allocation {
  MemoryKind kind = MemoryKind::Device;
  int device = 0;
  ByteRange range;
  bool is_freed = false;
  /// Of device memory: where its bytes are, and one flag for each that is set once it is written.
  ByteRange byte_pages;
  ByteRange flag_pages;

  /// Where the addresses of `part` really are.
  Region region(ByteRange part) const;
};

/// All device and pinned memory. Allocations lie far apart and never reuse an address, so a stray
/// access hits nothing. The host can reach only those that are pinned and live.
class Memory {
 public:
  /// Refuses more than the device has left.
  const Allocation& allocate(MemoryKind kind, int device, uint64_t size);
  void free(uint64_t address);

  /// Whether `address` is in or near an allocation, live or not. Needs no lock.
  bool owns(uint64_t address) const { return arena_.contains(address); }

  /// The live allocation that holds `address`, or null.
  const Allocation* find(uint64_t address) const;

  /// The live allocation that holds all of `range`. Throws a `Fault` if there is none.
  const Allocation& at(ByteRange range) const;

  /// Such as "0x1040, at offset 64 of a freed allocation of 256 bytes on device 0".
  std::string describe(uint64_t address) const;

  int64_t available(int device) const { return std::max<int64_t>(limit_ - used_[device], 0); }
  int64_t limit() const { return limit_; }
  void set_limit(int64_t bytes) { limit_ = bytes; }

 private:
  static ByteRange reserve_arena();
  const Allocation* nearest(uint64_t address) const;

  const ByteRange arena_ = reserve_arena();
  uint64_t next_address_ = arena_.begin;
  std::map<uint64_t, Allocation> allocations_;
  std::array<int64_t, kDeviceCount> used_{};
  int64_t limit_ = kMemoryBytes;
};

}  // namespace stoker::emulator
