#include "emulator/ptx/execute/presets.h"

#include <algorithm>
#include <cstring>

namespace stoker::emulator::ptx {

Index3 unflatten(uint64_t index, const Index3& shape) {
  return {static_cast<uint32_t>(index % shape[0]),
          static_cast<uint32_t>(index / shape[0] % shape[1]),
          static_cast<uint32_t>(index / shape[0] / shape[1])};
}

Presets::Presets(const Program& program, const LaunchShape& shape, uint32_t warps,
                 uint64_t dynamic_shared_address, GlobalMemory& memory)
    : program_(program), shape_(shape), dynamic_shared_address_(dynamic_shared_address) {
  for (uint32_t thread = 0; thread < warps * kLanes; ++thread) {
    const Index3 index = unflatten(thread, shape.block);
    for (size_t axis = 0; axis < index.size(); ++axis) {
      thread_indices_[axis].push_back(index[axis]);
    }
  }
  for (const Variable& variable : program.variables) {
    std::vector<std::byte> initial = variable.initial;
    for (const Variable::Pointer& pointer : variable.pointers) {
      uint64_t address = 0;
      std::memcpy(&address, &initial[pointer.offset], sizeof(address));
      address += variable_addresses_[pointer.variable];
      std::memcpy(&initial[pointer.offset], &address, sizeof(address));
    }
    variable_addresses_.push_back(memory.variable(variable.name, variable.size, initial));
  }
}

void Presets::apply(const Warp& warp, const Index3& block) const {
  for (const Preset& preset : program_.presets) {
    const auto fill = [&](uint32_t value) { std::fill_n(warp.row(preset.row), kLanes, value); };
    switch (preset.kind) {
      case Preset::Kind::ThreadIndex:
        std::copy_n(&thread_indices_[preset.index][warp.first_thread], kLanes,
                    warp.row(preset.row));
        break;
      case Preset::Kind::BlockShape:
        fill(shape_.block[preset.index]);
        break;
      case Preset::Kind::BlockIndex:
        fill(block[preset.index]);
        break;
      case Preset::Kind::GridShape:
        fill(shape_.grid[preset.index]);
        break;
      case Preset::Kind::WarpIndex:
        fill(warp.first_thread / kLanes);
        break;
      case Preset::Kind::DynamicSharedSize:
        fill(shape_.dynamic_shared_bytes);
        break;
      case Preset::Kind::DynamicSharedAddress:
        fill(dynamic_shared_address_);
        break;
      case Preset::Kind::VariableAddress:
        std::fill_n(warp.row<uint64_t>(preset.row), kLanes, variable_addresses_[preset.index]);
        break;
    }
  }
}

}  // namespace stoker::emulator::ptx
