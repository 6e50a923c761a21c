#include <stoker/operators/readers/shards/shard_set.h>

#include <stoker/core/error.h>
#include <stoker/core/hash.h>
#include <stoker/core/warning.h>
#include <stoker/operators/readers/path_patterns.h>
#include <stoker/operators/readers/shards/scan.h>
#include <stoker/operators/storage/for_each_file.h>
#include <stoker/operators/storage/location.h>

#include <algorithm>

namespace stoker::operators {
namespace {

/// What opening one shard has to report.
struct OpenedShard {
  int64_t samples = 0;
  uint64_t fingerprint = 0;
  std::string trouble;
};

void warn_of_trouble(const std::vector<OpenedShard>& opened) {
  const auto is_troubled = [](const OpenedShard& shard) { return !shard.trouble.empty(); };
  if (const auto count = std::ranges::count_if(opened, is_troubled); count > 0) {
    warn({concat(std::ranges::find_if(opened, is_troubled)->trouble,
                 count > 1 ? concat(". ", count - 1, " more of the files have a fault") : "")});
  }
}

}  // namespace

ShardSet::ShardSet(const std::vector<std::string>& locations,
                   const std::vector<std::string>& indexes, const ShardFormat& format, Adopt adopt)
    : shards_(locations.size()) {
  std::vector<OpenedShard> opened(locations.size());
  for_each_file(std::ssize(locations), is_slow(locations.front()), [&](int64_t number) {
    DataFile file(locations[number]);
    OpenedShard& report = opened[number];
    ShardContents contents = indexes.empty() ? scan_shard(file, format)
                                             : read_shard_index(file, format, indexes[number]);
    if (!contents.doubt.empty()) {
      report.trouble = concat('"', file.name(), "\" ", contents.doubt);
    }
    if (!contents.faults.empty()) {
      report.trouble = concat("part of \"", file.name(), "\" cannot be read, and counts as a bad ",
                              "sample: ", contents.faults.front());
    }
    for (const ByteSpan& entry : contents.entries) {
      report.fingerprint = derive_key(report.fingerprint, entry.size);
    }
    report.samples = adopt(number, contents);
    const bool is_from_index = !indexes.empty() && contents.wrapper == Inflater::Wrapper::None;
    shards_[number].emplace(std::move(file), contents, is_from_index);
  });
  for (const OpenedShard& report : opened) {
    starts_.push_back(starts_.back() + report.samples);
    fingerprint_ = derive_key(fingerprint_, report.fingerprint);
  }
  warn_of_trouble(opened);
}

ShardSet::Place ShardSet::find(int64_t index) const {
  const size_t number = std::ranges::upper_bound(starts_, index) - starts_.begin() - 1;
  return {number, *shards_[number], index - starts_[number]};
}

void check_shard_paths(std::string_view argument, const std::vector<std::string>& paths) {
  require(!paths.empty(), "'", argument, "' is empty. Give at least one file");
  for (const std::string& path : paths) {
    check_location(argument, path);
  }
}

std::vector<std::string> expand_index_paths(std::string_view argument,
                                            const std::vector<std::string>& patterns,
                                            size_t shard_count) {
  for (const std::string& pattern : patterns) {
    check_location(argument, pattern);
  }
  std::vector<std::string> indexes = expand_path_patterns(argument, patterns);
  require(indexes.empty() || indexes.size() == shard_count, "'", argument, "' names ",
          indexes.size(), " files, for ", shard_count,
          " files of data. Give one index for each, or none, since none is needed");
  return indexes;
}

}  // namespace stoker::operators
