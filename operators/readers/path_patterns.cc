#include <stoker/operators/readers/path_patterns.h>

#include <stoker/core/error.h>
#include <stoker/core/strings.h>
#include <stoker/operators/readers/name_filter.h>
#include <stoker/operators/storage/folder.h>
#include <stoker/operators/storage/location.h>
#include <stoker/operators/storage/remote/remote.h>

#include <unistd.h>

#include <algorithm>
#include <optional>

namespace stoker::operators {
namespace {

constexpr size_t kMostPaths = 1'000'000;

void check_count(std::string_view argument, size_t count) {
  require(count <= kMostPaths, "'", argument, "' stands for more than ", kMostPaths,
          " files, which is the limit. Check the numbers in its braces");
}

/// What the text between two braces stands for. Nothing if it is neither a range nor a list.
std::vector<std::string> choices_of(std::string_view argument, std::string_view body) {
  std::vector<std::string> choices;
  if (body.find(',') != std::string::npos) {
    for (const std::string_view choice : split_text(body, ',')) {
      choices.emplace_back(choice);
    }
    return choices;
  }
  const size_t dots = body.find("..");
  const std::string_view from = body.substr(0, dots);
  const std::string_view to = dots == std::string::npos ? "" : body.substr(dots + 2);
  const std::optional<int64_t> first = parse_number<int64_t>(from);
  const std::optional<int64_t> last = parse_number<int64_t>(to);
  if (!first || !last || *first < 0 || *last < 0) {
    return choices;
  }
  const auto is_padded = [](std::string_view bound) { return bound.size() > 1 && bound[0] == '0'; };
  const size_t width = is_padded(from) || is_padded(to) ? std::max(from.size(), to.size()) : 0;
  const size_t count = static_cast<size_t>(std::abs(*last - *first)) + 1;
  check_count(argument, count);
  for (int64_t step = 0; choices.size() < count; step += *last < *first ? -1 : 1) {
    const std::string digits = concat(*first + step);
    choices.push_back(std::string(width - std::min(width, digits.size()), '0') + digits);
  }
  return choices;
}

std::vector<std::string> expand_braces(std::string_view argument, std::string_view pattern) {
  std::vector<std::string> paths = {""};
  while (!pattern.empty()) {
    const size_t close = std::min(pattern.find('}'), pattern.size() - 1);
    const size_t open = pattern[close] == '}' ? pattern.rfind('{', close) : std::string::npos;
    std::string_view before = pattern.substr(0, open);
    std::vector<std::string> choices;
    if (open != std::string::npos) {
      choices = choices_of(argument, pattern.substr(open + 1, close - open - 1));
    }
    if (choices.empty()) {
      before = pattern.substr(0, close + 1);
      choices.emplace_back();
    }
    check_count(argument, paths.size() * choices.size());
    std::vector<std::string> longer;
    for (const std::string& path : paths) {
      for (const std::string& choice : choices) {
        longer.push_back(concat(path, before, choice));
      }
    }
    paths = std::move(longer);
    pattern.remove_prefix(close + 1);
  }
  return paths;
}

bool exists_locally(const std::string& location) {
  return !is_remote(location) && access(location.c_str(), F_OK) == 0;
}

void add_matches(std::string_view argument, const std::string& pattern,
                 std::vector<std::string>& locations) {
  const std::string folder = parent_location(pattern);
  std::vector<std::string> names =
      is_remote(folder) ? list_remote_tree(folder) : list_folder(folder).files;
  const NameFilter filter({std::string(file_name_of(pattern))}, /*case_sensitive=*/true);
  std::erase_if(names, [&](const std::string& name) {
    return name.find('/') != std::string::npos || is_clutter(name) || !filter.matches(name);
  });
  require(!names.empty(), "'", argument, "': no file matches \"", public_name(pattern),
          "\". Check the folder and the pattern");
  std::ranges::sort(names);
  for (const std::string& name : names) {
    locations.push_back(join_location(folder, name));
  }
}

}  // namespace

std::vector<std::string> expand_path_patterns(std::string_view argument,
                                              const std::vector<std::string>& patterns) {
  std::vector<std::string> locations;
  for (const std::string& pattern : patterns) {
    for (const std::string& path :
         exists_locally(pattern) ? std::vector{pattern} : expand_braces(argument, pattern)) {
      const std::string folder = parent_location(path);
      require(public_name(folder).find('*') == std::string::npos || exists_locally(folder), "'",
              argument, "': in \"", public_name(path),
              "\", only the file's own name can have a wildcard. For folders use braces, as in "
              "\"{a,b}/*.tar\"");
      if (file_name_of(path).find_first_of("*?[") == std::string::npos || exists_locally(path)) {
        locations.push_back(absolute_location(path));
      } else {
        add_matches(argument, path, locations);
      }
      check_count(argument, locations.size());
    }
  }
  return locations;
}

}  // namespace stoker::operators
