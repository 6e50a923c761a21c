#pragma once

#include <stoker/pipeline/operator.h>

#include <map>
#include <string>

namespace stoker {

/// Operators by name. Nodes point into it, so it must outlive them.
class Registry {
 public:
  /// Throws if the name is taken.
  void add(OperatorSchema schema);

  /// Throws with the nearest name if there is no such operator.
  const OperatorSchema& find(std::string_view name) const;

  /// In alphabetical order.
  std::vector<std::string> names() const;

 private:
  std::map<std::string, OperatorSchema, std::less<>> schemas_;
};

}  // namespace stoker
