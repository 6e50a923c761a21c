#include <stoker/core/hash.h>
#include <stoker/core/permutation.h>
#include <stoker/core/rounding.h>
#include <stoker/pipeline/order/sampler_parts.h>

#include <algorithm>

namespace stoker {
namespace {

constexpr int kDefaultBlockCount = 64;

/// The full blocks are shuffled and dealt into rounds. The blocks of a round take turns to give
/// their next sample, each starting at a random place and wrapping round. What is left over after
/// the full blocks joins one round as a shorter block.
class BlockShuffled final : public Sampler {
 public:
  BlockShuffled(SamplerPtr selection, int64_t block_size, int64_t block_count, uint64_t key)
      : selection_(std::move(selection)),
        block_size_(std::min(block_size, selection_->length())),
        full_blocks_(selection_->length() / block_size_),
        per_round_(std::min(block_count, full_blocks_)),
        left_over_(selection_->length() % block_size_),
        key_(key) {}

  int64_t length() const override { return selection_->length(); }

  int64_t index_at(int64_t epoch, int64_t position) const override {
    const uint64_t key = derive_key(key_, epoch);
    const int64_t round_size = per_round_ * block_size_;
    const int64_t longer_round =
        random_below(key, "left over", divide_up(full_blocks_, per_round_));
    const int64_t longer_start = longer_round * round_size;
    const int64_t longer_blocks = blocks_in(longer_round);

    // Takes the positions of the short block out, which leaves rounds of full blocks.
    if (const int64_t offset = position - longer_start; offset >= 0) {
      const int64_t turn = offset / (longer_blocks + 1);
      if (turn < left_over_ && offset % (longer_blocks + 1) == longer_blocks) {
        return sample_of(key, full_blocks_, left_over_, turn);
      }
      position -= std::min(turn, left_over_);
    }
    const int64_t round = position / round_size;
    const int64_t offset = position % round_size;
    const int64_t block =
        Permutation(full_blocks_, key)[round * per_round_ + offset % blocks_in(round)];
    return sample_of(key, block, block_size_, offset / blocks_in(round));
  }

  bool interleaves_shards() const override { return true; }
  uint64_t fingerprint() const override {
    return derive_key_from_all(derive_key(derive_key(selection_->fingerprint(), "blocks"), key_),
                               {{block_size_, per_round_}});
  }

 private:
  template <class Purpose>
  static int64_t random_below(uint64_t key, Purpose purpose, int64_t end) {
    return static_cast<int64_t>(derive_key(key, purpose) % end);
  }

  int64_t blocks_in(int64_t round) const {
    return std::min(per_round_, full_blocks_ - round * per_round_);
  }

  int64_t sample_of(uint64_t key, int64_t block, int64_t size, int64_t turn) const {
    const int64_t first = random_below(derive_key(key, "start"), block, size);
    return selection_->index_at(0, block * block_size_ + (first + turn) % size);
  }

  SamplerPtr selection_;
  int64_t block_size_;
  int64_t full_blocks_;
  int64_t per_round_;
  int64_t left_over_;
  uint64_t key_;
};

}  // namespace

SamplerPtr shuffle_in_blocks(SamplerPtr selection, const ReaderArguments& arguments, uint64_t key) {
  if (arguments.split || arguments.indices) {
    selection = in_stored_order(*selection);
  }
  return std::make_shared<BlockShuffled>(std::move(selection), *arguments.shuffle_block_size,
                                         arguments.shuffle_block_count.value_or(kDefaultBlockCount),
                                         key);
}

}  // namespace stoker
