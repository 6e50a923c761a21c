#include <stoker/pipeline/registry.h>

namespace stoker {

void Registry::add(OperatorSchema schema) {
  std::string name = schema.name;
  require(!schemas_.contains(name), "an operator called '", name, "' is already registered");
  schemas_.emplace(std::move(name), std::move(schema));
}

const OperatorSchema& Registry::find(std::string_view name) const {
  const auto match = schemas_.find(name);
  if (match != schemas_.end()) {
    return match->second;
  }
  const std::string nearest = nearest_name(name, names());
  throw ArgumentError("there is no operator '", name.substr(0, 80), "'",
                      nearest.empty() ? "" : concat("; did you mean '", nearest, "'?"));
}

std::vector<std::string> Registry::names() const {
  std::vector<std::string> list;
  list.reserve(schemas_.size());
  for (const auto& [name, schema] : schemas_) {
    list.push_back(name);
  }
  return list;
}

}  // namespace stoker
