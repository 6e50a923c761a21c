#include "emulator/ptx/decode/symbols.h"

#include <charconv>
#include <cstring>
#include <utility>

namespace stoker::emulator::ptx {
namespace {

/// The special registers that depend on the lane alone.
constexpr std::pair<std::string_view, uint32_t (*)(int)> kLaneRegisters[] = {
    {"%laneid", [](int lane) { return static_cast<uint32_t>(lane); }},
    {"%lanemask_eq", [](int lane) { return lane_bit(lane); }},
    {"%lanemask_lt", [](int lane) { return lane_bit(lane) - 1; }},
    {"%lanemask_le", [](int lane) { return lane_bit(lane) * 2 - 1; }},
    {"%lanemask_ge", [](int lane) { return ~(lane_bit(lane) - 1); }},
    {"%lanemask_gt", [](int lane) { return ~(lane_bit(lane) * 2 - 1); }},
    {"WARP_SZ", [](int) { return uint32_t{kLanes}; }}};

constexpr std::pair<std::string_view, Preset::Kind> kAxisRegisters[] = {
    {"%tid.", Preset::Kind::ThreadIndex},
    {"%ntid.", Preset::Kind::BlockShape},
    {"%ctaid.", Preset::Kind::BlockIndex},
    {"%nctaid.", Preset::Kind::GridShape}};

}  // namespace

Symbol Storage::allocate(const Declaration& declaration) {
  Program& program = builder_.program();
  switch (declaration.space) {
    case Space::Register:
      return {Space::Register, builder_.new_register(declaration.type.size == 8)};
    case Space::Shared:
      if (declaration.size == 0) {
        return {Space::Shared, builder_.preset(Preset::Kind::DynamicSharedAddress)};
      }
      program.static_shared_bytes =
          round_up(program.static_shared_bytes, declaration.alignment) + declaration.size;
      return {Space::Shared,
              Value::of(program.shared.add(declaration.size, declaration.alignment))};
    case Space::Local:
    case Space::Parameter:
      return {Space::Local, Value::of(program.local.add(declaration.size, declaration.alignment))};
    default:
      return {declaration.space,
              builder_.preset(Preset::Kind::VariableAddress, add_variable(declaration))};
  }
}

Symbol Storage::find(std::string_view name) {
  if (const auto known = symbols_.find(name); known != symbols_.end()) {
    return known->second;
  }
  if (const auto variable = module_.variables.find(name); variable != module_.variables.end()) {
    return symbols_[name] = allocate(variable->second);
  }
  if (const std::optional<Value> value = special_register(name)) {
    return symbols_[name] = {Space::Register, *value};
  }
  fail("`", name, "` is not a known register or variable");
}

std::optional<Value> Storage::special_register(std::string_view name) {
  for (const auto& [known, word_of] : kLaneRegisters) {
    if (name == known) {
      PerLane<uint32_t> words;
      for_each_lane(kAllLanes, [&, of = word_of](int lane) { words[lane] = of(lane); });
      return builder_.constant(words);
    }
  }
  const size_t axis = std::string_view("xyz").find(name.back());
  for (const auto& [prefix, kind] : kAxisRegisters) {
    if (name.substr(0, name.size() - 1) == prefix && axis != std::string_view::npos) {
      return builder_.preset(kind, axis);
    }
  }
  if (name == "%warpid") {
    return builder_.preset(Preset::Kind::WarpIndex);
  }
  if (name == "%dynamic_smem_size") {
    return builder_.preset(Preset::Kind::DynamicSharedSize);
  }
  return std::nullopt;
}

uint32_t Storage::add_variable(const Declaration& declaration) {
  if (const auto [known, is_new] = variables_.try_emplace(&declaration); !is_new) {
    if (!known->second) {
      fail("the initializer of `", declaration.name, "` leads back to it");
    }
    return *known->second;
  }
  Variable variable{std::string(declaration.name), declaration.size};
  const uint32_t item_size = declaration.type.size;
  for (const Argument& item : declaration.initializer) {
    const size_t offset = variable.initial.size();
    const uint64_t bits = item.literal.bits_for(item_size);
    variable.initial.resize(offset + item_size);
    std::memcpy(&variable.initial[offset], &bits, item_size);
    const auto target = module_.variables.find(item.name);
    if (target != module_.variables.end() && item_size == 8) {
      variable.pointers.push_back({offset, add_variable(target->second)});
    } else if (!item.name.empty() || item.kind != Argument::Kind::Scalar) {
      fail("the initializer of `", declaration.name, "` is not supported");
    }
  }
  std::vector<Variable>& variables = builder_.program().variables;
  variables.push_back(std::move(variable));
  return variables_[&declaration].emplace(variables.size() - 1);
}

void Scope::declare(const Declaration& declaration) {
  if (declaration.numbered_names != 0) {
    numbered_[declaration.name] = &declaration;
  } else {
    bind(declaration.name, storage_.allocate(declaration));
  }
}

void Scope::bind_label(std::string_view name, const std::vector<uint32_t>& blocks) {
  if (!labels_.try_emplace(name, blocks).second) {
    fail("The PTX defines the label `", name, "` twice.");
  }
}

Symbol Scope::find(std::string_view name) {
  if (const auto known = symbols_.find(name); known != symbols_.end()) {
    return known->second;
  }
  const size_t digits = name.find_last_not_of("0123456789") + 1;
  if (const auto family = numbered_.find(name.substr(0, digits)); family != numbered_.end()) {
    uint64_t number = family->second->numbered_names;
    std::from_chars(name.data() + digits, name.data() + name.size(), number);
    if (number < family->second->numbered_names) {
      return symbols_[name] = storage_.allocate(*family->second);
    }
  }
  return outer_ ? outer_->find(name) : storage_.find(name);
}

const std::vector<uint32_t>& Scope::find_label(std::string_view name) const {
  if (const auto known = labels_.find(name); known != labels_.end()) {
    return known->second;
  }
  if (!outer_) {
    fail("`", name, "` is not a known label");
  }
  return outer_->find_label(name);
}

}  // namespace stoker::emulator::ptx
