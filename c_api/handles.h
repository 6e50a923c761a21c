#pragma once

#include <stoker/core/error.h>
#include <stoker/core/process.h>

#include <mutex>
#include <unordered_map>

namespace stoker::c_api {

/// Shared by all kinds and kept across `fork`, so that an id never names another object.
inline std::atomic<uint64_t> last_handle_id{0};

/// The live objects of one kind, by id. A call holds its object, so another thread may destroy the
/// handle meanwhile. `Object::kName` is what messages call it.
template <class Object>
class Handles {
 public:
  using Pointer = std::shared_ptr<Object>;

  static uint64_t add(Pointer object) {
    Handles& table = per_process<Handles>();
    const uint64_t id = ++last_handle_id;
    const std::lock_guard lock(table.mutex_);
    table.objects_.emplace(id, std::move(object));
    return id;
  }

  static Pointer find(uint64_t id) {
    Handles& table = per_process<Handles>();
    const std::lock_guard lock(table.mutex_);
    return table.entry(id)->second;
  }

  static Pointer remove(uint64_t id) {
    Handles& table = per_process<Handles>();
    const std::lock_guard lock(table.mutex_);
    return std::move(table.objects_.extract(table.entry(id)).mapped());
  }

 private:
  auto entry(uint64_t id) {
    require(id != 0, "the ", Object::kName, " is null; check the status of the call that made it");
    const auto found = objects_.find(id);
    require(found != objects_.end(), "there is no ", Object::kName, " with the id ", id,
            "; it was destroyed, never made, or made before this process was forked");
    return found;
  }

  std::mutex mutex_;
  std::unordered_map<uint64_t, Pointer> objects_;
};

}  // namespace stoker::c_api
