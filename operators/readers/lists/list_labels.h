#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace stoker::operators {

/// Turns the cells of a column into labels. Integers stand for themselves, and texts are numbered
/// in bytewise order. Errors are `ArgumentError`s that leave the line to the caller.
class ListLabels {
 public:
  /// With `names`, every cell is a text, and is numbered by its place among them.
  ListLabels(const std::optional<std::vector<std::string>>& names, bool allows_text);

  /// A text's label is provisional until `finish`.
  int32_t add(const std::string& written);

  /// Returns the texts by label, and for each provisional label the final one. Both are empty if
  /// the labels are integers.
  std::pair<std::vector<std::string>, std::vector<int32_t>> finish() const;

 private:
  int32_t add_text(const std::string& cell);

  bool is_given_;
  bool allows_text_;
  std::optional<std::string> first_integer_;
  std::vector<std::string> texts_;
  std::unordered_map<std::string, int32_t> numbers_;
};

}  // namespace stoker::operators
