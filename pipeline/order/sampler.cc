#include <stoker/core/hash.h>
#include <stoker/core/permutation.h>
#include <stoker/pipeline/order/sampler_parts.h>

namespace stoker {
namespace {

class Shuffled final : public Sampler {
 public:
  Shuffled(SamplerPtr selection, uint64_t key) : selection_(std::move(selection)), key_(key) {}

  int64_t length() const override { return selection_->length(); }
  int64_t index_at(int64_t epoch, int64_t position) const override {
    return selection_->index_at(0, Permutation(length(), derive_key(key_, epoch))[position]);
  }
  bool interleaves_shards() const override { return true; }
  uint64_t fingerprint() const override {
    return derive_key(derive_key(selection_->fingerprint(), "shuffled"), key_);
  }

 private:
  SamplerPtr selection_;
  uint64_t key_;
};

SamplerPtr order_of_one(int64_t size, const ReaderArguments& arguments, uint64_t key,
                        bool shuffles) {
  SamplerPtr order = select_samples(size, arguments);
  if (arguments.is_weighted()) {
    return draw_by_weight(*order, size, arguments, key);
  }
  if (shuffles && arguments.shuffle_block_size) {
    order = shuffle_in_blocks(std::move(order), arguments, key);
  } else if (shuffles) {
    order = std::make_shared<Shuffled>(std::move(order), key);
  }
  if (arguments.samples_per_epoch) {
    return mix_orders({{std::move(order)}}, *arguments.samples_per_epoch, key);
  }
  return order;
}

/// The order before any bucketing. Shuffling a mix shuffles each of its sources.
SamplerPtr order_of(int64_t size, const ReaderArguments& arguments, uint64_t key, bool shuffles) {
  shuffles = shuffles || arguments.random_shuffle || arguments.shuffle_after_epoch;
  if (arguments.mixed_sources.empty()) {
    return order_of_one(size, arguments, key, shuffles);
  }
  std::vector<Ingredient> ingredients;
  int64_t first_index = 0;
  int64_t total_length = 0;
  for (size_t number = 0; number < arguments.mixed_sources.size(); ++number) {
    const MixedSource& source = arguments.mixed_sources[number];
    SamplerPtr order;
    try {
      order = order_of(source.size, *source.arguments,
                       derive_key(derive_key(key, "source"), number), shuffles);
    } catch (ArgumentError& error) {
      error.add_context(concat("source ", number));
      throw;
    }
    const double weight = source.weight.value_or(static_cast<double>(order->length()));
    if (weight > 0) {
      total_length += order->length();
      ingredients.push_back({std::move(order), first_index, weight});
    }
    first_index += source.size;
  }
  return mix_orders(std::move(ingredients), arguments.samples_per_epoch.value_or(total_length),
                    key);
}

}  // namespace

std::shared_ptr<const Sampler> make_sampler(int64_t size, const ReaderArguments& arguments,
                                            uint64_t key, int batch_size) {
  return bucket_by_length(order_of(size, arguments, key, /*shuffles=*/false), size, arguments, key,
                          batch_size);
}

}  // namespace stoker
