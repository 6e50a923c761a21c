#include <stoker/core/strings.h>
#include <stoker/operators/readers/name_filter.h>

#include <fnmatch.h>

#include <algorithm>
#include <string_view>

namespace stoker::operators {
namespace {

bool is_plain_ascii(char c) {
  return static_cast<unsigned char>(c) < 0x80 && c != '*' && c != '?' && c != '[' && c != '\\';
}

bool ends_with_ignoring_case(std::string_view name, std::string_view lower_suffix) {
  return name.size() >= lower_suffix.size() &&
         lower_case(name.substr(name.size() - lower_suffix.size())) == lower_suffix;
}

}  // namespace

NameFilter::NameFilter(const std::vector<std::string>& patterns, bool case_sensitive)
    : case_sensitive_(case_sensitive) {
  for (const std::string& pattern : patterns) {
    if (pattern.starts_with('*') &&
        std::all_of(pattern.begin() + 1, pattern.end(), is_plain_ascii)) {
      suffixes_.push_back(case_sensitive ? pattern.substr(1) : lower_case(pattern.substr(1)));
    } else {
      other_patterns_.push_back(pattern);
    }
  }
}

bool NameFilter::matches(const std::string& name) const {
  const auto has_suffix = [&](const std::string& suffix) {
    return case_sensitive_ ? name.ends_with(suffix) : ends_with_ignoring_case(name, suffix);
  };
  const auto fits_pattern = [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), name.c_str(), case_sensitive_ ? 0 : FNM_CASEFOLD) == 0;
  };
  return std::ranges::any_of(suffixes_, has_suffix) ||
         std::ranges::any_of(other_patterns_, fits_pattern);
}

}  // namespace stoker::operators
