#include "emulator/ptx/execute/launch.h"

#include <optional>
#include <utility>
#include <vector>

#include "emulator/ptx/execute/address_spaces.h"
#include "emulator/ptx/execute/presets.h"
#include "emulator/ptx/execute/warp_scheduler.h"

namespace stoker::emulator::ptx {
namespace {

uint64_t volume(const Index3& shape) { return uint64_t{shape[0]} * shape[1] * shape[2]; }

std::string to_text(const Index3& index) {
  return concat("(", index[0], ", ", index[1], ", ", index[2], ")");
}

class Launch {
 public:
  Launch(const Program& program, const LaunchShape& shape, std::span<const std::byte> arguments,
         GlobalMemory& memory, Profiler* profiler)
      : program_(program),
        shape_(shape),
        threads_(volume(shape.block)),
        warps_(round_up(threads_, kLanes) / kLanes, WarpScheduler(program)),
        spaces_(program, warps_.size(), shape.dynamic_shared_bytes, arguments, memory, profiler),
        presets_(program, shape, warps_.size(), spaces_.dynamic_shared_address(), memory) {}

  /// Returns how many instructions it took.
  uint64_t run_block(const Index3& block) {
    block_ = block;
    instructions_ = 0;
    spaces_.global().begin_block();
    spaces_.shared_shadow().begin_block();
    size_t frames_in_use = 0;
    for (uint32_t index = 0; index < warps_.size(); ++index) {
      start_warp(index, frames_in_use);
      run_warp(warps_[index]);
      // The next warp takes over the frame of one that has finished, which is still in the cache.
      frames_in_use += warps_[index].alive() != 0;
    }
    while (pass_barrier()) {
      for (WarpScheduler& warp : warps_) {
        run_warp(warp);
      }
    }
    return instructions_;
  }

  void finish() {
    try {
      spaces_.global().report_accesses();
    } catch (const Fault& fault) {
      fail("In the kernel ", program_.name, ": ", fault.what());
    }
  }

 private:
  LaneMask lanes_of(uint32_t first_thread) const {
    const uint32_t count = threads_ - first_thread;
    return count >= kLanes ? kAllLanes : lane_bit(static_cast<int>(count)) - 1;
  }

  void start_warp(uint32_t index, size_t frame) {
    if (frame == frames_.size()) {
      frames_.emplace_back(program_.register_bytes + kLanes * program_.local.end(), kUnwritten);
    }
    std::byte* bytes = frames_[frame].data();
    Warp& warp = warps_[index].warp();
    warp = {.banks = {bytes, const_cast<std::byte*>(program_.constants.data())},
            .local = bytes + program_.register_bytes,
            .first_thread = index * kLanes,
            .memory = &spaces_,
            .votes = &votes_};
    presets_.apply(warp, block_);
    warps_[index].start(lanes_of(warp.first_thread));
  }

  void run_warp(WarpScheduler& warp) {
    try {
      warp.run(instructions_);
    } catch (const LaneFault& fault) {
      fail_thread(warp.warp().first_thread + fault.lane(), warp.origin(), fault.what());
    }
  }

  /// Releases the threads, which must all be at one barrier. Returns false if all have exited.
  bool pass_barrier() {
    const auto first = std::ranges::find_if(warps_, &WarpScheduler::alive);
    if (first == warps_.end()) {
      return false;
    }
    const Path barrier = first->waiting().front();
    const uint32_t thread = first->warp().first_thread + first_lane(barrier.lanes);
    const auto fail_divergence = [&](uint32_t other, const std::string& deed) {
      fail_thread(thread, program_.blocks[barrier.block].origin,
                  concat("It waits at a divergent barrier: thread ", other, " ", deed, "."));
    };
    for (WarpScheduler& warp : warps_) {
      const uint32_t first_thread = warp.warp().first_thread;
      if (const LaneMask exited = lanes_of(first_thread) & ~warp.alive()) {
        fail_divergence(first_thread + first_lane(exited), "has exited without reaching it");
      }
      for (const Path& path : warp.waiting()) {
        if (path.block != barrier.block) {
          fail_divergence(first_thread + first_lane(path.lanes),
                          "waits at another, at " +
                              program_.sources.describe(program_.blocks[path.block].origin));
        }
      }
      warp.pass_block_barrier();
    }
    votes_.counted = std::exchange(votes_.arriving, 0);
    spaces_.shared_shadow().pass_block_barrier();
    return true;
  }

  [[noreturn]] void fail_thread(uint32_t thread, Origin origin, std::string_view message) const {
    fail("In the kernel ", program_.name, ", block ", to_text(block_), ", thread ",
         to_text(unflatten(thread, shape_.block)), ", at ", program_.sources.describe(origin), ": ",
         message);
  }

  /// Makes a NaN or a wild address of a register or local variable that is used too early.
  static constexpr std::byte kUnwritten{0xFF};

  const Program& program_;
  LaunchShape shape_;
  uint32_t threads_;
  std::vector<WarpScheduler> warps_;
  AddressSpaces spaces_;
  Presets presets_;
  /// The registers and local memory of one warp each. They are not cleared between warps.
  std::vector<std::vector<std::byte>> frames_;
  BarrierVotes votes_;
  Index3 block_{};
  uint64_t instructions_ = 0;
};

}  // namespace

void launch(const Program& program, const LaunchShape& shape, std::span<const std::byte> arguments,
            GlobalMemory& memory, LaunchProfile* profile) {
  std::optional<Profiler> profiler;
  if (profile) {
    profiler.emplace(*profile, volume(shape.block));
  }
  Launch grid(program, shape, arguments, memory, profiler ? &*profiler : nullptr);
  for (uint64_t block = 0; block < volume(shape.grid); ++block) {
    const uint64_t instructions = grid.run_block(unflatten(block, shape.grid));
    if (profiler) {
      profiler->end_block(instructions);
    }
  }
  grid.finish();
}

}  // namespace stoker::emulator::ptx
