#include <stoker/core/strings.h>
#include <stoker/core/text.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace stoker {
namespace {

constexpr size_t kLongestComparedName = 128;

/// Edits that turn one text into the other, ignoring case. Swapping two neighbours counts as one.
size_t edit_distance(std::string_view from, std::string_view to) {
  const std::string a = lower_case(from);
  const std::string b = lower_case(to);
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> previous(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t change = a[i - 1] == b[j - 1] ? 0 : 1;
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

bool is_part_of(std::string_view part, std::string_view whole) {
  return part.size() >= 3 && whole.find(part) != std::string_view::npos;
}

}  // namespace

std::string nearest_name(std::string_view name, std::span<const std::string> candidates) {
  name = name.substr(0, kLongestComparedName);
  const size_t tolerated = (name.size() + 2) / 3;
  std::string nearest;
  size_t least = std::string::npos;
  for (const std::string& candidate : candidates) {
    const size_t distance = edit_distance(name, candidate);
    const bool close =
        distance <= tolerated || is_part_of(name, candidate) || is_part_of(candidate, name);
    if (close && distance < least) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

}  // namespace stoker
