#include <stoker/pipeline/reader_arguments.h>

namespace stoker {
namespace {

void check_positive(std::string_view name, std::optional<int64_t> value) {
  require(value.value_or(1) >= 1, "'", name, "' must be at least 1, but is ", value.value_or(1));
}

void check_split(const std::vector<double>& split) {
  require(split.size() == 2 && split[0] >= 0 && split[0] < split[1] && split[1] <= 1,
          "'split' must be two rising fractions from 0 to 1, such as [0, 0.9] for training and "
          "[0.9, 1] for validation, but is ",
          split);
}

}  // namespace

void ReaderArguments::check_order() const {
  check_positive("num_shards", num_shards);
  require(shard_id >= 0 && shard_id < num_shards, "'shard_id' must be from 0 to ", num_shards - 1,
          " when 'num_shards' is ", num_shards, ", but is ", shard_id);

  check_positive("shuffle_block_size", shuffle_block_size);
  check_positive("shuffle_block_count", shuffle_block_count);
  require(shuffle_block_size || !shuffle_block_count,
          "'shuffle_block_count' has no effect without 'shuffle_block_size'; give both");
  require(!shuffle_block_size || !is_weighted(),
          "weighted samples are drawn one by one, so 'shuffle_block_size' cannot apply; remove it");

  if (split) {
    check_split(*split);
  }
  require(split || !split_seed, "'split_seed' has no effect without 'split'; give both");

  // Positions are added to and multiplied by epochs, which needs some bits to spare.
  constexpr int64_t kLongestEpoch = int64_t{1} << 48;
  check_positive("samples_per_epoch", samples_per_epoch);
  require(samples_per_epoch.value_or(1) <= kLongestEpoch, "'samples_per_epoch' must be at most ",
          kLongestEpoch, ", but is ", samples_per_epoch.value_or(1));

  check_positive("max_tokens", max_tokens);
  check_positive("max_length", max_length);
  require(sample_lengths || !(max_tokens || max_length || bucket_window),
          "'max_tokens', 'max_length' and 'bucket_window' need 'sample_lengths'; give the length "
          "of each sample");
  require(bucket_window.value_or(0) >= 0, "'bucket_window' must not be negative, but is ",
          bucket_window.value_or(0));
}

}  // namespace stoker
