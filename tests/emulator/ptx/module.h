#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/counters.h"

// The PTX interpreter, as the runtime sees it. It knows nothing of streams or allocations.

namespace stoker::emulator {

/// A bug in the program under test, or PTX that the interpreter does not know.
class Fault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One live allocation, as a kernel may use it.
struct Region {
  uint64_t address = 0;
  uint64_t size = 0;
  /// Where its bytes really are.
  std::byte* bytes = nullptr;
  /// One per byte, nonzero once written. Null if all count as written.
  uint8_t* written = nullptr;
};

/// Global memory, for one launch.
class GlobalMemory {
 public:
  virtual ~GlobalMemory() = default;

  /// The allocation that holds `address`, which stays valid during the launch. Throws a `Fault`
  /// that describes the address if there is none, or if this launch may not use it.
  virtual Region find(uint64_t address) = 0;

  /// Says that the launch read or wrote exactly these bytes of one region. Adjacent accesses are
  /// merged first where that is cheap. Throws a `Fault` if that races with another stream.
  virtual void touch(uint64_t address, uint64_t size, bool is_write) = 0;

  /// Zeroed and written storage for a module's variable, the same on each call with that name.
  /// `initial` gives its first bytes.
  virtual uint64_t variable(const std::string& name, uint64_t size,
                            std::span<const std::byte> initial) = 0;
};

struct LaunchShape {
  std::array<uint32_t, 3> grid{1, 1, 1};
  std::array<uint32_t, 3> block{1, 1, 1};
  uint64_t dynamic_shared_bytes = 0;
};

/// One `.entry` of a module.
class Kernel {
 public:
  struct Parameter {
    uint64_t offset = 0;
    uint64_t size = 0;
  };

  virtual ~Kernel() = default;

  /// Where each argument goes in the bytes given to `run`.
  virtual std::span<const Parameter> parameters() const = 0;
  virtual uint64_t static_shared_bytes() const = 0;
  /// From `.maxntid`, or else 1024.
  virtual uint32_t max_threads() const = 0;

  /// Runs the whole grid on this thread, and fills in `profile` unless it is null. Throws a `Fault`
  /// that names the kernel, the block, the thread and the source line.
  virtual void run(const LaunchShape& shape, std::span<const std::byte> arguments,
                   GlobalMemory& memory, LaunchProfile* profile) const = 0;
};

/// The PTX of one source file. A kernel is decoded when it is first asked for. Not thread-safe.
class Module {
 public:
  explicit Module(std::string ptx);
  ~Module();

  /// By its mangled name. Throws a `Fault` if there is none, or it has an unknown instruction.
  const Kernel& kernel(std::string_view name);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace stoker::emulator
