#include <stoker/operators/readers/shards/tar_samples.h>

#include <stoker/core/strings.h>
#include <stoker/operators/storage/folder.h>

#include <algorithm>
#include <unordered_map>

namespace stoker::operators {
namespace {

constexpr size_t kMostExtensionsNoted = 8;
constexpr size_t kNoEntry = -1;

struct MemberName {
  std::string_view key;
  std::string_view extension;
};

/// Nothing for a member that belongs to no sample.
std::optional<MemberName> split_member_name(std::string_view name) {
  while (name.starts_with("./")) {
    name.remove_prefix(2);
  }
  const size_t start = name.rfind('/') + 1;
  const size_t dot = name.find('.', start);
  const auto is_hidden = [](std::string_view part) {
    return is_clutter(part) && part != "." && part != "..";
  };
  if (dot == std::string::npos || std::ranges::any_of(split_text(name, '/'), is_hidden)) {
    return std::nullopt;
  }
  return MemberName{name.substr(0, dot), name.substr(dot + 1)};
}

bool is_notice(std::string_view member) {
  const std::string name = lower_case(member.substr(member.rfind('/') + 1));
  return name.starts_with("readme") || name.starts_with("licen");
}

/// Sorts an archive's entries into samples.
class Grouping {
 public:
  Grouping(const ComponentRules& rules, std::vector<std::string>& other_extensions)
      : rules_(rules), width_(rules.extensions.size()), other_extensions_(other_extensions) {}

  void add(size_t entry, const MemberName& name, std::span<const std::string_view> names) {
    const std::string extension =
        rules_.case_sensitive ? std::string(name.extension) : lower_case(name.extension);
    size_t sample = sample_of(name.key);
    firsts.resize(chosen.size() / width_, entry);
    bool is_taken = false;
    for (size_t output = 0; output < width_; ++output) {
      if (std::ranges::count(rules_.extensions[output], extension) == 0) {
        continue;
      }
      // The same name again, as in archives that were joined, begins another sample.
      if (const size_t held = chosen[sample * width_ + output];
          held != kNoEntry && split_member_name(names[held])->extension == name.extension) {
        samples_.erase(name.key);
        sample = sample_of(name.key);
        firsts.push_back(entry);
      }
      size_t& slot = chosen[sample * width_ + output];
      slot = std::min(slot, entry);
      is_taken = true;
    }
    if (!is_taken && other_extensions_.size() < kMostExtensionsNoted &&
        std::ranges::count(other_extensions_, name.extension) == 0) {
      other_extensions_.emplace_back(name.extension);
    }
  }

  void begin_archive() { samples_ = decltype(samples_)(); }

  /// For each sample, its first member, and the entry for each output.
  std::vector<size_t> firsts;
  std::vector<size_t> chosen;

 private:
  size_t sample_of(std::string_view key) {
    const auto [found, is_new] = samples_.try_emplace(key, chosen.size() / width_);
    if (is_new) {
      chosen.resize(chosen.size() + width_, kNoEntry);
    }
    return found->second;
  }

  const ComponentRules& rules_;
  const size_t width_;
  std::vector<std::string>& other_extensions_;
  std::unordered_map<std::string_view, size_t> samples_;
};

}  // namespace

TarSamples::TarSamples(const ShardContents& contents, const ComponentRules& rules)
    : absent_counts(rules.extensions.size()) {
  const size_t width = rules.extensions.size();
  const std::vector<std::string_view> members = split_text(contents.names, '\0');
  Grouping grouping(rules, other_extensions);
  // Faults that may have cost members of which nothing is known.
  std::vector<ByteSpan> losses;
  for (size_t entry = 0; entry < contents.entries.size(); ++entry) {
    if (const std::optional<MemberName> name = split_member_name(members[entry])) {
      grouping.add(entry, *name, members);
    }
    if (members[entry].empty() && contents.entries[entry].size < 0) {
      losses.push_back(contents.entries[entry]);
    } else if (members[entry].empty()) {
      grouping.begin_archive();
    }
  }

  bool has_bad_sample = false;
  for (size_t sample = 0; sample < grouping.chosen.size() / width; ++sample) {
    const auto chosen = std::span(grouping.chosen).subspan(sample * width, width);
    const auto present =
        std::ranges::find_if(chosen, [](size_t entry) { return entry != kNoEntry; });
    ++key_count;
    for (size_t output = 0; output < width; ++output) {
      absent_counts[output] += chosen[output] == kNoEntry ? 1 : 0;
    }
    if (present == chosen.end() && !is_notice(members[grouping.firsts[sample]]) &&
        unmatched_count++ == 0) {
      first_unmatched = members[grouping.firsts[sample]];
    }
    if (present == chosen.end() || (std::ranges::count(chosen, kNoEntry) > 0 && losses.empty() &&
                                    rules.missing == ComponentRules::Missing::Skip)) {
      continue;
    }
    for (const size_t entry : chosen) {
      // In a damaged archive, what is absent was probably lost.
      const ByteSpan absent = losses.empty() ? kAbsent : losses.front();
      components.push_back(entry == kNoEntry ? absent : contents.entries[entry]);
      has_bad_sample = has_bad_sample || components.back().size < 0;
    }
    names.add(members[*present], 0);
  }
  if (!losses.empty() && !has_bad_sample) {
    components.resize(components.size() + width, losses.front());
    names.add("", 0);
  }
  components.shrink_to_fit();
  names.shrink_to_fit();
}

}  // namespace stoker::operators
