#pragma once

#include <stoker/pipeline/order/sampler.h>

#include <span>

// What `make_sampler` builds a sampler from. Most of these rearrange another sampler's answers.
// Checkpoints depend on the exact orders.

namespace stoker {

using SamplerPtr = std::shared_ptr<const Sampler>;

/// The samples that `indices` and `split` leave, in the same order every epoch.
SamplerPtr select_samples(int64_t size, const ReaderArguments& arguments);

/// The same samples, by rising index.
SamplerPtr in_stored_order(const Sampler& selection);

/// `selection`, shuffled as `shuffle_block_size` and `shuffle_block_count` say.
SamplerPtr shuffle_in_blocks(SamplerPtr selection, const ReaderArguments& arguments, uint64_t key);

/// Independent draws from `selection`, as `sample_weights` and `balance_classes` say.
SamplerPtr draw_by_weight(const Sampler& selection, int64_t size, const ReaderArguments& arguments,
                          uint64_t key);

/// One of the orders that `mix_orders` takes turns from.
struct Ingredient {
  SamplerPtr order;
  /// Added to its indices.
  int64_t first_index = 0;
  /// Finite and positive.
  double weight = 1;
};

/// Epochs of `length` samples, cut from an endless stream in which each ingredient goes through
/// its own epochs in turn. Every stretch of the stream has them in proportion to their weights, but
/// for rounding.
SamplerPtr mix_orders(std::vector<Ingredient> ingredients, int64_t length, uint64_t key);

/// The samples of `order`, in batches of similar `sample_lengths` and within `max_tokens`. Without
/// lengths it is `order` itself.
SamplerPtr bucket_by_length(SamplerPtr order, int64_t size, const ReaderArguments& arguments,
                            uint64_t key, int batch_size);

/// The argument `name` as a list of integers from 0 to `most`.
std::vector<int64_t> read_integers(std::string_view name, const Tensor& values, int64_t most);

/// Throws unless the argument `name` is a list with an entry for each of `size` samples.
void check_one_per_sample(std::string_view name, const Tensor& values, int64_t size);

/// `key` with all of `values` mixed in.
uint64_t derive_key_from_all(uint64_t key, std::span<const int64_t> values);

}  // namespace stoker
