#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

namespace stoker::kernels::dsp {

inline constexpr size_t kLargePlanBytes = size_t{4} << 20;

/// `Plan(key)`, made anew only if it is not among the last few that this thread asked for. It is
/// valid until the thread asks for another `Plan`. One whose `bytes()` are large is kept only until
/// another is made.
template <class Plan, class Key>
const Plan& recent_plan(const Key& key) {
  constexpr size_t kKept = 8;
  thread_local std::vector<std::pair<Key, std::unique_ptr<const Plan>>> plans;
  for (const auto& [known, plan] : plans) {
    if (known == key) {
      return *plan;
    }
  }
  std::erase_if(plans, [](const auto& entry) { return entry.second->bytes() > kLargePlanBytes; });
  if (plans.size() == kKept) {
    plans.erase(plans.begin());
  }
  return *plans.emplace_back(key, std::make_unique<const Plan>(key)).second;
}

}  // namespace stoker::kernels::dsp
