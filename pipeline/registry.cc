#include <stoker/core/process.h>
#include <stoker/pipeline/registry.h>

#include <mutex>

namespace stoker {
namespace {

/// One for all registries, so that a forked child gets one that nobody holds.
struct RegistryMutex : std::mutex {};

std::unique_lock<std::mutex> lock_registries() {
  return std::unique_lock<std::mutex>(per_process<RegistryMutex>());
}

}  // namespace

void Registry::add(OperatorSchema schema) {
  Registry single;
  std::string name = schema.name;
  single.schemas_.emplace(std::move(name), std::move(schema));
  add_all(std::move(single));
}

void Registry::add_all(Registry other) {
  const auto lock = lock_registries();
  for (const auto& [name, schema] : other.schemas_) {
    require(!schemas_.contains(name), "an operator called '", name, "' is already registered");
  }
  schemas_.merge(other.schemas_);
}

const OperatorSchema& Registry::find(std::string_view name) const {
  {
    const auto lock = lock_registries();
    if (const auto match = schemas_.find(name); match != schemas_.end()) {
      return match->second;
    }
  }
  const std::string nearest = nearest_name(name, names());
  throw ArgumentError("there is no operator '", name.substr(0, 80), "'",
                      nearest.empty() ? "." : concat("; did you mean '", nearest, "'?"),
                      " If it is a plugin's, load that first, with plugin_manager.load_library in "
                      "Python or load_plugin in C++");
}

std::vector<std::string> Registry::names() const {
  const auto lock = lock_registries();
  std::vector<std::string> list;
  list.reserve(schemas_.size());
  for (const auto& [name, schema] : schemas_) {
    list.push_back(name);
  }
  return list;
}

}  // namespace stoker
