#include "emulator/runtime/transfer.h"

#include <cstring>

namespace stoker::emulator {
namespace {

/// The source or the destination of a transfer.
struct Side {
  ByteRange range;
  /// Null for pageable memory.
  const Allocation* allocation = nullptr;

  bool is_pageable() const { return allocation == nullptr; }
  bool is_pinned() const { return allocation && allocation->kind == MemoryKind::Pinned; }
  bool is_device() const { return allocation && !is_pinned(); }
};

Side locate(const Memory& memory, const void* pointer, size_t size, const char* role) {
  require(pointer != nullptr);
  const ByteRange range{address_of(pointer), address_of(pointer) + size};
  try {
    return {range, memory.owns(range.begin) ? &memory.at(range) : nullptr};
  } catch (const Fault& fault) {
    throw Fault(std::string("In the ") + role + ": " + fault.what());
  }
}

void check_direction(cudaMemcpyKind kind, const Side& to, const Side& from) {
  if (kind == cudaMemcpyDefault) {
    return;
  }
  require(kind <= cudaMemcpyDeviceToDevice, cudaErrorInvalidMemcpyDirection);
  const auto fits = [](const Side& side, bool should_be_device) {
    return side.is_pinned() || side.is_device() == should_be_device;
  };
  require(fits(to, kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice));
  require(fits(from, kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice));
}

/// Counts a copy, and returns its name.
std::string count(CallCounts& counts, const Side& to, const Side& from) {
  const uint64_t size = to.range.size();
  const std::string amount = " of " + std::to_string(size) + " bytes";
  if (to.is_device() == from.is_device()) {
    counts.device_copies += to.is_device();
    return "a copy" + amount;
  }
  counts.pageable_transfers += to.is_pageable() || from.is_pageable();
  ++(to.is_device() ? counts.uploads : counts.downloads);
  (to.is_device() ? counts.uploaded_bytes : counts.downloaded_bytes) += size;
  return (to.is_device() ? "an upload" : "a download") + amount;
}

/// The bytes of a side, for an operation that is running.
Region open(Runtime& runtime, const Side& side, bool is_write, Footprint& footprint) {
  if (side.is_pageable()) {
    return {side.range.begin, side.range.size(), to_pointer(side.range.begin)};
  }
  if (side.is_pinned()) {
    runtime.pinned.admit(side.range, is_write);
  }
  footprint.add(side.range, is_write);
  // It may have been freed since the operation was queued.
  return runtime.memory.at(side.range).region(side.range);
}

void move_bytes(const Region& to, const Region& from, const Memory& memory) {
  if (to.written && from.written) {
    std::memcpy(to.written, from.written, to.size);
  } else if (to.written) {
    std::memset(to.written, 1, to.size);
  } else if (from.written) {
    if (const void* flag = std::memchr(from.written, 0, from.size)) {
      const uint64_t offset = static_cast<const uint8_t*>(flag) - from.written;
      throw Fault("A download read uninitialized memory at " +
                  memory.describe(from.address + offset));
    }
  }
  std::memcpy(to.bytes, from.bytes, to.size);
}

/// Watches the pinned side of a copy that the host does not wait for.
PinnedWatch::Ticket lend(Runtime& runtime, const Side& to, const Side& from) {
  // A host function that comes earlier is free to use it.
  if (runtime.scheduler.has_host_functions()) {
    return 0;
  }
  if (to.is_pinned()) {
    runtime.pinned.lend_destination(to.range, *to.allocation);
  }
  return from.is_pinned() ? runtime.pinned.lend_source(from.range) : 0;
}

bool host_waits_for(const Copy& request, const Side& to, const Side& from) {
  if (to.is_device()) {
    return from.is_pinned() && !request.is_async;
  }
  return !request.is_async || to.is_pageable() || !from.is_device();
}

}  // namespace

void copy(Runtime& runtime, const Copy& request) {
  if (request.size == 0) {
    return;
  }
  const Side to =
      locate(runtime.memory, request.destination, request.size, "destination of a copy");
  const Side from = locate(runtime.memory, request.source, request.size, "source of a copy");
  check_direction(request.kind, to, from);
  if (to.range.overlaps(from.range)) {
    throw Fault("A copy overlaps itself at " + runtime.memory.describe(to.range.begin));
  }

  std::vector<std::byte> staged;
  if (to.is_device() && from.is_pageable()) {
    if (!request.is_async) {
      runtime.scheduler.wait(runtime.streams.stream_for_work(nullptr).clock);
    }
    staged.assign(to_pointer(from.range.begin), to_pointer(from.range.end));
  }

  Stream& stream = runtime.streams.stream_for_work(request.stream);
  const bool waits = host_waits_for(request, to, from);
  const PinnedWatch::Ticket loan = waits ? 0 : lend(runtime, to, from);
  runtime.scheduler.enqueue(
      stream, count(runtime.counts, to, from),
      [&runtime, to, from, loan, staged = std::move(staged)](Footprint& footprint) mutable {
        Region source = open(runtime, from, false, footprint);
        if (!staged.empty()) {
          source.bytes = staged.data();
        }
        runtime.pinned.take_back(loan, runtime.memory);
        move_bytes(open(runtime, to, true, footprint), source, runtime.memory);
      });
  if (waits) {
    runtime.scheduler.wait(stream.clock);
  }
}

void fill(Runtime& runtime, void* destination, int value, size_t size, cudaStream_t stream) {
  if (size == 0) {
    return;
  }
  const Side to = locate(runtime.memory, destination, size, "destination of a memset");
  require(!to.is_pageable());
  runtime.scheduler.enqueue(runtime.streams.stream_for_work(stream),
                            "a memset of " + std::to_string(size) + " bytes",
                            [&runtime, to, value](Footprint& footprint) {
                              const Region region = open(runtime, to, true, footprint);
                              std::memset(region.bytes, value, region.size);
                              if (region.written) {
                                std::memset(region.written, 1, region.size);
                              }
                            });
  ++runtime.counts.device_copies;
}

}  // namespace stoker::emulator
