#pragma once

#include <stoker/pipeline/fetch.h>
#include <stoker/pipeline/tensor.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace stoker {

struct ReaderArguments;

/// One of the readers that a mix draws from. Their indices are numbered one after another.
struct MixedSource {
  const ReaderArguments* arguments = nullptr;
  int64_t size = 0;
  /// Without it, a source's share is the length of its own epoch.
  std::optional<double> weight;
};

/// The base of every reader: the arguments from which the executor works out the order of samples.
/// A reader adds `size()` and `read(Sample&, int64_t index)`.
struct ReaderArguments {
  bool random_shuffle = false;
  bool shuffle_after_epoch = false;
  std::optional<int64_t> shuffle_seed;
  int shard_id = 0;
  int num_shards = 1;
  bool stick_to_shard = false;
  bool pad_last_batch = false;
  std::optional<int64_t> shuffle_block_size;
  std::optional<int> shuffle_block_count;
  std::optional<bool> read_ahead;

  std::optional<Tensor> indices;
  std::optional<std::vector<double>> split;
  std::optional<int64_t> split_seed;
  std::optional<Tensor> sample_weights;
  bool balance_classes = false;
  std::optional<int64_t> samples_per_epoch;
  std::optional<Tensor> sample_lengths;
  std::optional<int64_t> max_tokens;
  std::optional<int64_t> max_length;
  std::optional<int> bucket_window;

  // A reader sets these in `prepare`.

  /// A hash of what identifies its samples, wherever the dataset is stored. A checkpoint holds it.
  uint64_t fingerprint = 0;
  /// Empty unless its samples have classes.
  std::function<int64_t(int64_t index)> label_of;
  /// By label. Empty unless its classes have names.
  std::vector<std::string> class_names;
  /// Starts fetching what these samples will read, without waiting. Empty if reading is quick.
  std::function<Fetches(std::span<const int64_t> indices)> fetch;
  /// Empty unless it mixes other readers.
  std::vector<MixedSource> mixed_sources;

  template <class Schema>
  static void describe(Schema& schema) {
    using Self = ReaderArguments;
    schema.random()
        .arg("random_shuffle", &Self::random_shuffle,
             "Read the whole dataset in a fresh random order each epoch.")
        .arg("shuffle_after_epoch", &Self::shuffle_after_epoch,
             "Like `random_shuffle`, but the order does not depend on `seed`.")
        .arg("shuffle_seed", &Self::shuffle_seed,
             "Decides the order, and must be the same on every rank. By default it is a constant "
             "when there are several shards, and derives from `seed` when there is one.")
        .arg("shard_id", &Self::shard_id, "Which shard to read, counting from 0.")
        .arg("num_shards", &Self::num_shards, "How many parts the dataset is divided into.")
        .arg("stick_to_shard", &Self::stick_to_shard,
             "Without shuffling, stay on one shard instead of moving to the next each epoch.")
        .arg("pad_last_batch", &Self::pad_last_batch,
             "Repeat a shard's last sample until every shard has the same number of full batches.")
        .arg("shuffle_block_size", &Self::shuffle_block_size,
             "For storage on which random reads are costly: shuffle blocks of this many "
             "neighbouring samples, and read each block straight through.")
        .arg("shuffle_block_count", &Self::shuffle_block_count,
             "How many of those blocks take turns to give a sample: by default 64. With a multiple "
             "of `num_shards`, shards seldom share a block.")
        .arg("read_ahead", &Self::read_ahead,
             "Whether separate threads read local files ahead of the decoders. By default they do "
             "on network file systems. Remote data is always read ahead.")
        .arg("indices", &Self::indices,
             "Read only the samples with these indices, in this order unless it is shuffled.")
        .arg("split", &Self::split,
             "Read only a random part of the dataset, given as two fractions: `[0, 0.9]` and "
             "`[0.9, 1]` share no sample and leave none out.")
        .arg("split_seed", &Self::split_seed,
             "Decides, alone, which samples fall in which part of a `split`. By default it is 0.")
        .arg("sample_weights", &Self::sample_weights,
             "Draw with replacement, in proportion to these. There is one for each sample of the "
             "whole dataset.")
        .arg("balance_classes", &Self::balance_classes,
             "Draw with replacement, so that every label is equally likely.")
        .arg("samples_per_epoch", &Self::samples_per_epoch,
             "The length of an epoch, across all shards. Each goes on where the last one stopped.")
        .arg("sample_lengths", &Self::sample_lengths,
             "Put samples of similar length in one batch. There is one length for each sample of "
             "the whole dataset. Only a `Loader` can run such a reader.")
        .arg("max_tokens", &Self::max_tokens,
             "The most that a batch's size times its greatest length may be. A sample longer than "
             "that is a batch by itself.")
        .arg("max_length", &Self::max_length,
             "The length to which the pipeline truncates. Greater `sample_lengths` count as this.")
        .arg("bucket_window", &Self::bucket_window,
             "How many times `batch_size` samples are sorted by length together: by default 100. "
             "With 0 nothing is sorted, and only `max_tokens` applies.")
        .hints({"initial_fill", "lazy_init", "prefetch_queue_depth", "dont_use_mmap",
                "skip_cached_images", "tensor_init_bytes"});
  }

  bool is_weighted() const { return sample_weights || balance_classes; }
  /// Whether anything but a `split` makes its order random.
  bool is_shuffled() const { return shuffle_after_epoch || order_follows_seed(); }
  /// Whether its order is random, and may derive from `seed`.
  bool order_follows_seed() const {
    return random_shuffle || (!shuffle_after_epoch && (is_weighted() || !mixed_sources.empty()));
  }

  /// Called for every reader, before its own `validate`.
  void check_order() const;
};

}  // namespace stoker
