#pragma once

#include <stoker/pipeline/reader_arguments.h>

#include <memory>
#include <vector>

namespace stoker {

/// Says which sample stands at each position of an epoch, across all shards. Every answer is a pure
/// function of the arguments, so any thread can ask about any epoch.
class Sampler {
 public:
  /// Where each batch of an epoch begins, and then where the last one ends.
  using Boundaries = std::shared_ptr<const std::vector<int64_t>>;

  virtual ~Sampler() = default;

  /// The positions in an epoch. It is positive.
  virtual int64_t length() const = 0;
  virtual int64_t index_at(int64_t epoch, int64_t position) const = 0;

  /// Whether shard `r` of `w` takes positions `r`, `r + w` and so on, rather than one stretch. Only
  /// then can an epoch be resumed on another number of shards.
  virtual bool interleaves_shards() const = 0;

  /// Null unless it forms batches itself, of which the shards then take whole ones in turn.
  virtual Boundaries batches(int64_t /*epoch*/) const { return nullptr; }
  /// Whether those batches end where their tokens run out, so that none counts as short.
  virtual bool has_budget() const { return false; }

  /// Differs, but for chance, if any answer above would. A checkpoint holds it.
  virtual uint64_t fingerprint() const = 0;
};

/// The sampler that `arguments` describe, for a dataset of `size` samples. `key` decides whatever
/// is random in it. Throws `ArgumentError` if they do not fit the dataset.
std::shared_ptr<const Sampler> make_sampler(int64_t size, const ReaderArguments& arguments,
                                            uint64_t key, int batch_size);

}  // namespace stoker
