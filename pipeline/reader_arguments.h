#pragma once

#include <stoker/core/error.h>

#include <cstdint>
#include <functional>
#include <optional>

namespace stoker {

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

  // A reader sets these in `prepare`.

  /// A hash of what identifies its samples, wherever the dataset is stored. A checkpoint holds it.
  uint64_t fingerprint = 0;
  /// Empty unless its samples have classes.
  std::function<int64_t(int64_t index)> label_of;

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
        .hints({"initial_fill", "lazy_init", "prefetch_queue_depth", "read_ahead", "dont_use_mmap",
                "skip_cached_images", "tensor_init_bytes"});
  }

  bool is_shuffled() const { return random_shuffle || shuffle_after_epoch; }

  /// Called for every reader, before its own `validate`.
  void check_order() const {
    require(num_shards >= 1, "'num_shards' must be at least 1, but is ", num_shards);
    require(shard_id >= 0 && shard_id < num_shards, "'shard_id' must be from 0 to ", num_shards - 1,
            " when 'num_shards' is ", num_shards, ", but is ", shard_id);
  }
};

}  // namespace stoker
