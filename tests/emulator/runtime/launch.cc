#include "emulator/runtime/launch.h"

#include <cstring>
#include <utility>

#include "emulator/runtime/coverage.h"
#include "emulator/runtime/symbols.h"

namespace stoker::emulator {
namespace {

class LaunchMemory final : public GlobalMemory {
 public:
  LaunchMemory(Runtime& runtime, Binary& binary, int device, Footprint& footprint)
      : runtime_(runtime), binary_(binary), device_(device), footprint_(footprint) {}

  Region find(uint64_t address) override {
    const Allocation& allocation = runtime_.memory.at({address, address + 1});
    if (allocation.kind == MemoryKind::Pinned) {
      runtime_.pinned.admit(allocation.range, false);
      uses_pinned_ = true;
    } else if (allocation.device != device_) {
      throw Fault("access from device " + std::to_string(device_) + " to " +
                  runtime_.memory.describe(address));
    }
    return allocation.region(allocation.range);
  }

  void touch(uint64_t address, uint64_t size, bool is_write) override {
    footprint_.add({address, address + size}, is_write);
    if (uses_pinned_ && is_write) {
      runtime_.pinned.admit({address, address + size}, true);
    }
  }

  uint64_t variable(const std::string& name, uint64_t size,
                    std::span<const std::byte> initial) override {
    uint64_t& address = binary_.variables[device_][name];
    if (address == 0) {
      const Allocation& allocation = runtime_.memory.allocate(MemoryKind::Variable, device_, size);
      const Region region = allocation.region(allocation.range);
      std::memset(region.bytes, 0, size);
      std::ranges::copy(initial, region.bytes);
      std::memset(region.written, 1, size);
      address = region.address;
    }
    return address;
  }

 private:
  Runtime& runtime_;
  Binary& binary_;
  int device_;
  Footprint& footprint_;
  bool uses_pinned_ = false;
};

void check_shape(const Function& function, const LaunchShape& shape, int device) {
  const auto is_within = [](int64_t extent, int64_t limit) {
    return extent > 0 && extent <= limit;
  };
  int64_t threads = 1;
  for (size_t axis = 0; axis < 3; ++axis) {
    require(is_within(shape.grid[axis], kMaxGrid[axis]), cudaErrorInvalidConfiguration);
    require(is_within(shape.block[axis], kMaxBlock[axis]), cudaErrorInvalidConfiguration);
    threads *= shape.block[axis];
  }
  require(threads <= kMaxBlockThreads, cudaErrorInvalidConfiguration);
  require(threads <= function.kernel().max_threads());
  require(std::cmp_less_equal(shape.dynamic_shared_bytes, function.dynamic_shared_limit(device)));
}

std::vector<std::byte> pack(const Kernel& kernel, void** arguments) {
  std::vector<std::byte> bytes;
  for (const auto& [offset, size] : kernel.parameters()) {
    require(arguments != nullptr);
    bytes.resize(offset + size);
    std::memcpy(bytes.data() + offset, *arguments++, size);
  }
  return bytes;
}

}  // namespace

void launch(Runtime& runtime, Function& function, const LaunchShape& shape, void** arguments,
            cudaStream_t handle) {
  const int device = current_device();
  check_shape(function, shape, device);
  require(runtime.streams.stream(handle).device == device, cudaErrorInvalidResourceHandle);
  const Kernel& kernel = function.kernel();
  std::vector<std::byte> packed = pack(kernel, arguments);

  ++runtime.counts.launches;
  if (!std::exchange(function.was_launched, true)) {
    note_launched(function.mangled_name);
  }
  std::shared_ptr<LaunchProfile> profile;
  if (runtime.is_profiling) {
    profile = runtime.profiles.emplace_back(std::make_shared<LaunchProfile>());
  }

  runtime.scheduler.enqueue(runtime.streams.stream_for_work(handle),
                            "kernel " + readable_name(function.mangled_name),
                            [&runtime, &kernel, binary = function.binary, device, shape, profile,
                             packed = std::move(packed)](Footprint& footprint) {
                              LaunchMemory memory(runtime, *binary, device, footprint);
                              kernel.run(shape, packed, memory, profile.get());
                            });
}

}  // namespace stoker::emulator
