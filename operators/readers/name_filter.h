#pragma once

#include <string>
#include <vector>

namespace stoker::operators {

/// Shell patterns (`*`, `?`, `[a-z]`) for the name of a file or folder, without its path.
class NameFilter {
 public:
  NameFilter(const std::vector<std::string>& patterns, bool case_sensitive);

  /// Whether any of the patterns matches the whole name.
  bool matches(const std::string& name) const;

 private:
  // Patterns such as "*.jpg" are kept as their suffix: fnmatch would dominate a listing's time.
  std::vector<std::string> suffixes_;
  std::vector<std::string> other_patterns_;
  bool case_sensitive_;
};

}  // namespace stoker::operators
