#include <stoker/core/hash.h>
#include <stoker/core/random.h>
#include <stoker/pipeline/order/sampler_parts.h>

#include <algorithm>
#include <cmath>

namespace stoker {
namespace {

/// A place in an endless stream.
using Serial = __uint128_t;

/// Where a sample of a stream that merges two others comes from.
struct Turn {
  bool is_rare;
  Serial serial;
};

/// The stream is cut into stretches that each hold one sample of the rarer side, at a random place.
/// So its count up to any point is known without a scan, yet it has no period that shards could
/// fall in step with. The rarer side has the share `rare` / `total`.
Turn take_turn(Serial serial, uint64_t rare, uint64_t total, uint64_t key) {
  const Serial stretch = serial * rare / total;
  const auto start_of = [&](Serial number) { return (number * total + rare - 1) / rare; };
  const Serial start = start_of(stretch);
  const auto extent = static_cast<uint64_t>(start_of(stretch + 1) - start);
  const Serial chosen = start + Rng(key, static_cast<uint64_t>(stretch)).below(extent);
  if (serial == chosen) {
    return {true, stretch};
  }
  return {false, serial - stretch - (serial > chosen ? 1 : 0)};
}

class Mixture final : public Sampler {
 public:
  Mixture(std::vector<Ingredient> ingredients, int64_t length, uint64_t key)
      : ingredients_(std::move(ingredients)), length_(length), key_(derive_key(key, "mixture")) {
    // A power of two scales weights to integers without changing the ratios of whole numbers.
    constexpr int kWeightBits = 40;
    const double greatest = std::ranges::max(ingredients_, {}, &Ingredient::weight).weight;
    const int shift = kWeightBits - std::ilogb(greatest);
    for (const Ingredient& ingredient : ingredients_) {
      const double scaled = std::max(1.0, std::round(std::ldexp(ingredient.weight, shift)));
      weight_before_.push_back(weight_before_.back() + static_cast<uint64_t>(scaled));
    }
  }

  int64_t length() const override { return length_; }

  /// Halves the ingredients until one is left.
  int64_t index_at(int64_t epoch, int64_t position) const override {
    Serial serial = static_cast<Serial>(epoch) * length_ + position;
    size_t first = 0;
    size_t end = ingredients_.size();
    while (end - first > 1) {
      const size_t middle = (first + end) / 2;
      const uint64_t left = weight_before_[middle] - weight_before_[first];
      const uint64_t right = weight_before_[end] - weight_before_[middle];
      const Turn turn =
          take_turn(serial, std::min(left, right), left + right, derive_key(key_, middle));
      serial = turn.serial;
      (turn.is_rare == (left <= right) ? end : first) = middle;
    }
    const Ingredient& chosen = ingredients_[first];
    const int64_t count = chosen.order->length();
    return chosen.first_index + chosen.order->index_at(static_cast<int64_t>(serial / count),
                                                       static_cast<int64_t>(serial % count));
  }

  bool interleaves_shards() const override { return true; }

  uint64_t fingerprint() const override {
    uint64_t hash = derive_key(ingredients_.size() > 1 ? key_ : 0, length_);
    for (size_t number = 0; number < ingredients_.size(); ++number) {
      hash = derive_key(hash, ingredients_[number].order->fingerprint());
      hash = derive_key(hash, ingredients_[number].first_index);
      hash = derive_key(hash, weight_before_[number + 1]);
    }
    return hash;
  }

 private:
  std::vector<Ingredient> ingredients_;
  std::vector<uint64_t> weight_before_{0};
  int64_t length_;
  uint64_t key_;
};

}  // namespace

SamplerPtr mix_orders(std::vector<Ingredient> ingredients, int64_t length, uint64_t key) {
  return std::make_shared<Mixture>(std::move(ingredients), length, key);
}

}  // namespace stoker
