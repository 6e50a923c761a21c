#pragma once

#include <stoker/operators/readers/file_table.h>
#include <stoker/operators/readers/shards/contents.h>

namespace stoker::operators {

/// How the members of a tar archive make up samples.
struct ComponentRules {
  enum class Missing { Empty, Skip, Error };

  /// For each output, the extensions that it takes. In lower case unless `case_sensitive`.
  std::vector<std::vector<std::string>> extensions;
  bool case_sensitive = true;
  Missing missing = Missing::Empty;
};

/// The samples of one archive: members that have the same name up to the first dot of its last
/// part, wherever they lie, in the order of their first members.
struct TarSamples {
  static constexpr ByteSpan kAbsent{-1, 0};

  TarSamples(const ShardContents& contents, const ComponentRules& rules);
  TarSamples() = default;

  /// For each sample, one for each output.
  std::vector<ByteSpan> components;
  /// For each sample, the name of its first component.
  FileTable names;

  /// For each output, how many samples lack it.
  std::vector<int64_t> absent_counts;
  /// Including those that are skipped.
  int64_t key_count = 0;
  /// Of the samples that have no member for any output, and are left out.
  int64_t unmatched_count = 0;
  std::string first_unmatched;
  /// A few of the extensions that no output takes.
  std::vector<std::string> other_extensions;
};

}  // namespace stoker::operators
