#include "emulator/ptx/execute/profiler.h"

#include <algorithm>
#include <bit>
#include <span>

namespace stoker::emulator::ptx {
namespace {

constexpr int64_t kSectorBytes = 32;

/// Moves the distinct values to the front, and returns them.
std::span<uint64_t> distinct(std::span<uint64_t> values) {
  if (!std::ranges::is_sorted(values)) {
    std::ranges::sort(values);
  }
  return {values.begin(), std::unique(values.begin(), values.end())};
}

}  // namespace

Profiler::Profiler(LaunchProfile& profile, uint32_t threads_per_block) : profile_(profile) {
  profile_ = {.threads_per_block = threads_per_block};
}

void Profiler::record_traffic(const Access& access, const PerLane<uint64_t>& addresses,
                              LaneMask lanes) {
  const bool is_read = access.kind == Access::Kind::Read;
  Traffic& traffic = is_read ? profile_.reads : profile_.writes;
  PerLane<uint64_t> buffer;
  size_t count = 0;
  for_each_lane(lanes, [&](int lane) { buffer[count++] = addresses[lane]; });

  const std::span<uint64_t> requests = distinct({buffer.data(), count});
  const int64_t bytes = std::ssize(requests) * access.size;
  traffic.requested_bytes += bytes;
  traffic.vector_bytes += access.size == 16 ? bytes : 0;

  for (uint64_t& request : requests) {
    request /= kSectorBytes;
  }
  const std::span<uint64_t> sectors = distinct(requests);
  traffic.sector_bytes += std::ssize(sectors) * kSectorBytes;
  std::vector<uint64_t>& of_block = is_read ? read_sectors_ : written_sectors_;
  // The next few instructions of a warp tend to touch the same sectors again.
  if (of_block.size() < sectors.size() ||
      !std::ranges::equal(sectors, std::span(of_block).last(sectors.size()))) {
    of_block.insert(of_block.end(), sectors.begin(), sectors.end());
  }
}

void Profiler::record_floating_point_atomics(LaneMask lanes) {
  profile_.floating_point_atomics += std::popcount(lanes);
}

void Profiler::end_block(uint64_t instructions) {
  ++profile_.blocks;
  profile_.instructions += static_cast<int64_t>(instructions);
  profile_.busiest_block_instructions =
      std::max(profile_.busiest_block_instructions, static_cast<int64_t>(instructions));
  profile_.reads.moved_bytes += std::ssize(distinct(read_sectors_)) * kSectorBytes;
  profile_.writes.moved_bytes += std::ssize(distinct(written_sectors_)) * kSectorBytes;
  read_sectors_.clear();
  written_sectors_.clear();
}

}  // namespace stoker::emulator::ptx
