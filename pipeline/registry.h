#pragma once

#include <stoker/pipeline/operator.h>

#include <map>
#include <string>

namespace stoker {

template <class Op>
class Schema;

/// Operators by name. Nodes point into it, so it must outlive them. Any thread may call it.
class Registry {
 public:
  /// Adds the struct `Op`, which `schema.h` describes. Throws if the name is taken.
  template <class Op>
  void add(std::string_view name) {
    add(Schema<Op>::make(name));
  }

  /// In alphabetical order.
  std::vector<std::string> names() const;

  // The rest is for Stoker itself, and may change.

  void add(OperatorSchema schema);
  /// Adds every operator of `other`, or none if a name is taken.
  void add_all(Registry other);

  /// Throws with the nearest name if there is no such operator.
  const OperatorSchema& find(std::string_view name) const;

 private:
  std::map<std::string, OperatorSchema, std::less<>> schemas_;
};

}  // namespace stoker
