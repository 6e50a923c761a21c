#include "emulator/ptx/execute/address_spaces.h"

namespace stoker::emulator::ptx {
namespace {

std::string_view name_of(Space space) {
  switch (space) {
    case Space::Shared:
      return "shared";
    case Space::Local:
      return "local";
    case Space::Parameter:
      return "parameter";
    case Space::Constant:
      return "constant";
    default:
      return "global";
  }
}

[[noreturn]] void fail_access(int lane, const Access& access, Space space, uint64_t address,
                              std::string_view problem) {
  fail_lane(lane, describe(access), " of ", name_of(space), " memory at ", Hex{address}, problem);
}

void compute_addresses(const Warp& warp, const Instruction& instruction,
                       PerLane<uint64_t>& addresses) {
  const auto add_offset = [&]<class T>(const T* bases) {
    const auto offset = static_cast<T>(instruction.access.offset);
    for_independent_lanes(kAllLanes, [&](int lane) { addresses[lane] = bases[lane] + offset; });
  };
  instruction.access.has_wide_address ? add_offset(warp.row<uint64_t>(instruction.operands[0]))
                                      : add_offset(warp.row<uint32_t>(instruction.operands[0]));
}

/// The bits in which any of the addresses differs from `first`.
uint64_t varying_bits(const PerLane<uint64_t>& addresses, LaneMask lanes, uint64_t first) {
  uint64_t bits = 0;
  for_independent_lanes(lanes, [&](int lane) { bits |= addresses[lane] ^ first; });
  return bits;
}

/// `nearest` gives the variable that an address should lie in.
template <class Nearest>
void check_bounds(const Access& access, Space space, const PerLane<uint64_t>& addresses,
                  LaneMask lanes, Nearest nearest) {
  // If all lie in the first lane's variable, no distance to either of its ends is negative.
  const Extent usual = nearest(addresses[first_lane(lanes)]);
  uint64_t signs = 0;
  for_independent_lanes(lanes, [&](int lane) {
    const uint64_t offset = addresses[lane] - usual.address;
    signs |= offset | (usual.size - access.size - offset);
  });
  if (static_cast<int64_t>(signs) >= 0) [[likely]] {
    return;
  }
  for_each_lane(lanes, [&](int lane) {
    const uint64_t address = addresses[lane];
    const Extent variable = nearest(address);
    if (!variable.holds(address, access.size)) {
      fail_access(lane, access, space, address,
                  variable.size == 0
                      ? ", out of bounds."
                      : concat(", out of bounds: past the end of the ", variable.size, " bytes at ",
                               Hex{variable.address}, "."));
    }
  });
}

}  // namespace

AddressSpaces::AddressSpaces(const Program& program, uint32_t warps, uint64_t dynamic_shared_bytes,
                             std::span<const std::byte> arguments, GlobalMemory& memory,
                             Profiler* profiler)
    : program_(program),
      profiler_(profiler),
      arguments_(arguments.begin(), arguments.end()),
      global_(memory),
      shared_layout_(program.shared),
      dynamic_shared_address_(shared_layout_.add(dynamic_shared_bytes, 16)),
      shared_(program.static_shared_bytes + dynamic_shared_bytes == 0 ? 0 : shared_layout_.end()),
      shared_shadow_(program, shared_.size(), warps) {}

bool AddressSpaces::locate(const Warp& warp, const Instruction& instruction, LaneMask lanes,
                           PerLane<std::byte*>& places) {
  const Access& access = instruction.access;
  PerLane<uint64_t> addresses;
  compute_addresses(warp, instruction, addresses);
  const uint64_t first = addresses[first_lane(lanes)];
  const uint64_t varying = varying_bits(addresses, lanes, first);
  const bool is_generic = access.space == Space::Generic;
  const Space space = is_generic ? space_of(first) : access.space;

  if (((first | varying) & (access.size - 1)) != 0) {
    for_each_lane(lanes, [&](int lane) {
      if (addresses[lane] % access.size != 0) {
        fail_access(lane, access, space, addresses[lane], ", which is misaligned.");
      }
    });
  }
  if (access.is_floating_point && profiler_) {
    profiler_->record_floating_point_atomics(lanes);
  }

  const bool is_broadcast = varying == 0 && access.kind == Access::Kind::Read &&
                            space != Space::Shared && space != Space::Local;
  if (is_broadcast) {
    lanes = lane_bit(first_lane(lanes));
  }
  if (!is_generic || (first | varying) < window_of(Space::Shared)) {
    locate_in(space, warp, instruction, addresses, lanes, places);
    return is_broadcast;
  }
  while (lanes != 0) {
    const Space next = space_of(addresses[first_lane(lanes)]);
    LaneMask alike = 0;
    for_each_lane(lanes, [&](int lane) {
      if (space_of(addresses[lane]) == next) {
        alike |= lane_bit(lane);
        addresses[lane] -= window_of(next);
      }
    });
    locate_in(next, warp, instruction, addresses, alike, places);
    lanes &= ~alike;
  }
  return is_broadcast;
}

void AddressSpaces::locate_in(Space space, const Warp& warp, const Instruction& instruction,
                              const PerLane<uint64_t>& addresses, LaneMask lanes,
                              PerLane<std::byte*>& places) {
  const Access& access = instruction.access;
  const auto place = [&](std::byte* base, uint64_t lane_stride) {
    for_independent_lanes(
        lanes, [&](int lane) { places[lane] = base + lane * lane_stride + addresses[lane]; });
  };
  if (access.kind != Access::Kind::Read &&
      (space == Space::Parameter || space == Space::Constant)) {
    fail_access(first_lane(lanes), access, space, addresses[first_lane(lanes)],
                ", which is read-only.");
  }
  switch (space) {
    case Space::Shared:
      check_bounds(access, space, addresses, lanes,
                   [&](uint64_t address) { return shared_layout_.nearest(address); });
      shared_shadow_.record(instruction, warp.first_thread, addresses, lanes);
      return place(shared_.data(), 0);
    case Space::Local:
      check_bounds(access, space, addresses, lanes,
                   [&](uint64_t address) { return program_.local.nearest(address); });
      return place(warp.local, program_.local.end());
    case Space::Parameter:
      check_bounds(access, space, addresses, lanes,
                   [&](uint64_t) { return Extent{0, arguments_.size()}; });
      return place(arguments_.data(), 0);
    default:
      global_.locate(access, addresses, lanes, places);
      if (profiler_ && space == Space::Global) {
        profiler_->record_traffic(access, addresses, lanes);
      }
  }
}

}  // namespace stoker::emulator::ptx
