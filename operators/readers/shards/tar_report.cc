#include <stoker/operators/readers/shards/tar_report.h>

#include <stoker/core/strings.h>
#include <stoker/core/warning.h>

#include <algorithm>

namespace stoker::operators {
namespace {

constexpr size_t kMostExtensionsShown = 16;

TarSamples totals_of(std::span<const TarSamples> archives, size_t outputs) {
  TarSamples total;
  total.absent_counts.resize(outputs);
  std::vector<std::string>& others = total.other_extensions;
  for (const TarSamples& archive : archives) {
    total.key_count += archive.key_count;
    total.unmatched_count += archive.unmatched_count;
    if (total.first_unmatched.empty()) {
      total.first_unmatched = archive.first_unmatched;
    }
    std::ranges::transform(total.absent_counts, archive.absent_counts, total.absent_counts.begin(),
                           std::plus());
    for (const std::string& extension : archive.other_extensions) {
      if (others.size() < kMostExtensionsShown && std::ranges::count(others, extension) == 0) {
        others.push_back(extension);
      }
    }
  }
  return total;
}

/// Empty if nothing is amiss.
std::string describe_misfit(const TarSamples& total, const ComponentRules& rules) {
  for (size_t output = 0; output < rules.extensions.size(); ++output) {
    const std::vector<std::string>& wanted = rules.extensions[output];
    const bool case_differs =
        std::ranges::any_of(total.other_extensions, [&](const std::string& other) {
          return std::ranges::count(wanted, lower_case(other), lower_case) > 0;
        });
    const int64_t absent = total.absent_counts[output];
    if (absent > 0 && (absent == total.key_count || case_differs)) {
      return concat(absent, " of the ", total.key_count,
                    " samples have no member with an extension in ", wanted,
                    ". The archives also have ", total.other_extensions, ". ",
                    case_differs ? "Pass case_sensitive_extensions=False" : "Check 'ext'");
    }
  }
  if (total.unmatched_count == 0 || rules.missing == ComponentRules::Missing::Skip) {
    return "";
  }
  return concat(total.unmatched_count, " samples, such as ", excerpt(total.first_unmatched),
                ", have none of the extensions in 'ext', and are left out. An extension is all "
                "after the first dot");
}

}  // namespace

void report_unread_members(std::span<const TarSamples> archives, const ComponentRules& rules) {
  const std::string misfit = describe_misfit(totals_of(archives, rules.extensions.size()), rules);
  if (!misfit.empty()) {
    require(std::ranges::any_of(archives,
                                [](const TarSamples& archive) { return archive.names.size() > 0; }),
            misfit);
    warn({concat("readers.webdataset: ", misfit)});
  }
}

}  // namespace stoker::operators
