#include <stoker/core/hash.h>
#include <stoker/core/permutation.h>
#include <stoker/pipeline/order/sampler_parts.h>

#include <algorithm>
#include <array>
#include <limits>
#include <mutex>

namespace stoker {
namespace {

constexpr int64_t kNoLimit = std::numeric_limits<int64_t>::max();
constexpr int kDefaultWindow = 100;
/// The epoch being consumed, the next, and one more that a checkpoint or a seek may ask about.
constexpr size_t kEpochsKept = 3;

/// One epoch's samples, batch after batch.
struct Arrangement {
  std::vector<int64_t> indices;
  std::vector<int64_t> boundaries{0};
};

/// The first `count` batches in a random order, and then the rest.
Arrangement shuffle_batches(const Arrangement& sorted, int64_t count, uint64_t key) {
  const Permutation permutation(std::max<int64_t>(count, 1), key);
  Arrangement shuffled;
  shuffled.indices.reserve(sorted.indices.size());
  for (int64_t number = 0; number + 1 < std::ssize(sorted.boundaries); ++number) {
    const int64_t batch = number < count ? permutation[number] : number;
    shuffled.indices.insert(shuffled.indices.end(),
                            sorted.indices.begin() + sorted.boundaries[batch],
                            sorted.indices.begin() + sorted.boundaries[batch + 1]);
    shuffled.boundaries.push_back(std::ssize(shuffled.indices));
  }
  return shuffled;
}

class Bucketed final : public Sampler {
 public:
  Bucketed(SamplerPtr order, const ReaderArguments& arguments, std::vector<int64_t> lengths,
           uint64_t key, int batch_size)
      : order_(std::move(order)),
        lengths_(std::move(lengths)),
        batch_size_(batch_size),
        window_(batch_size_ * arguments.bucket_window.value_or(kDefaultWindow)),
        max_tokens_(arguments.max_tokens.value_or(kNoLimit)) {
    if (arguments.is_shuffled() && window_ > 0) {
      shuffle_key_ = derive_key(key, "batches");
    }
    fingerprint_ = derive_key(order_->fingerprint(), shuffle_key_.value_or(0));
    fingerprint_ = derive_key_from_all(fingerprint_, {{batch_size_, window_, max_tokens_}});
    fingerprint_ = derive_key_from_all(fingerprint_, lengths_);
  }

  int64_t length() const override { return order_->length(); }
  int64_t index_at(int64_t epoch, int64_t position) const override {
    return arranged(epoch)->indices[position];
  }
  bool interleaves_shards() const override { return true; }
  Boundaries batches(int64_t epoch) const override {
    const std::shared_ptr<const Arrangement> arrangement = arranged(epoch);
    return {arrangement, &arrangement->boundaries};
  }
  bool has_budget() const override { return max_tokens_ != kNoLimit; }
  uint64_t fingerprint() const override { return fingerprint_; }

 private:
  struct CachedEpoch {
    int64_t epoch = 0;
    /// Its own lock, so that arranging one epoch does not hold up questions about another.
    std::mutex mutex;
    std::optional<Arrangement> arrangement;
  };

  std::shared_ptr<CachedEpoch> cache_entry(int64_t epoch) const {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(recent_, epoch, &CachedEpoch::epoch);
    if (found != recent_.end()) {
      std::rotate(found, found + 1, recent_.end());
      return recent_.back();
    }
    if (recent_.size() == kEpochsKept) {
      recent_.erase(recent_.begin());
    }
    recent_.push_back(std::make_shared<CachedEpoch>());
    recent_.back()->epoch = epoch;
    return recent_.back();
  }

  std::shared_ptr<const Arrangement> arranged(int64_t epoch) const {
    const std::shared_ptr<CachedEpoch> entry = cache_entry(epoch);
    const std::scoped_lock lock(entry->mutex);
    if (!entry->arrangement) {
      entry->arrangement = arrange(epoch);
    }
    return {entry, &*entry->arrangement};
  }

  Arrangement arrange(int64_t epoch) const {
    Arrangement sorted;
    sorted.indices.reserve(length());
    const int64_t window = window_ > 0 ? window_ : length();
    for (int64_t start = 0; start < length(); start += window) {
      for (int64_t position = start; position < std::min(start + window, length()); ++position) {
        sorted.indices.push_back(order_->index_at(epoch, position));
      }
      if (window_ > 0) {
        sort_by_length(std::span(sorted.indices).subspan(start));
      }
      cut_new_samples(sorted);
    }
    if (!shuffle_key_) {
      return sorted;
    }
    // Without a budget only one batch can be short, and it stays last as in any other epoch.
    const int64_t count =
        max_tokens_ == kNoLimit ? length() / batch_size_ : std::ssize(sorted.boundaries) - 1;
    return shuffle_batches(sorted, count, derive_key(*shuffle_key_, epoch));
  }

  /// Ties keep their order, which the standard would leave to each library.
  void sort_by_length(std::span<int64_t> indices) const {
    std::vector<std::array<int64_t, 3>> keyed;
    keyed.reserve(indices.size());
    for (const int64_t index : indices) {
      keyed.push_back({lengths_[index], std::ssize(keyed), index});
    }
    std::ranges::sort(keyed);
    std::ranges::transform(keyed, indices.begin(), [](const auto& key) { return key.back(); });
  }

  /// Cuts the samples after the last boundary into batches, each as large as it may be.
  void cut_new_samples(Arrangement& arrangement) const {
    const int64_t end = std::ssize(arrangement.indices);
    int64_t longest = 0;
    for (int64_t position = arrangement.boundaries.back(); position < end; ++position) {
      const int64_t own = lengths_[arrangement.indices[position]];
      const int64_t count = position - arrangement.boundaries.back();
      longest = std::max(longest, own);
      const bool exceeds_budget = max_tokens_ != kNoLimit && longest > max_tokens_ / (count + 1);
      if (count == batch_size_ || (count > 0 && exceeds_budget)) {
        arrangement.boundaries.push_back(position);
        longest = own;
      }
    }
    arrangement.boundaries.push_back(end);
  }

  SamplerPtr order_;
  std::vector<int64_t> lengths_;
  int64_t batch_size_;
  /// The samples that are sorted together, or 0.
  int64_t window_;
  int64_t max_tokens_;
  std::optional<uint64_t> shuffle_key_;
  uint64_t fingerprint_ = 0;

  mutable std::mutex mutex_;
  /// The one that was last asked about comes last.
  mutable std::vector<std::shared_ptr<CachedEpoch>> recent_;
};

}  // namespace

SamplerPtr bucket_by_length(SamplerPtr order, int64_t size, const ReaderArguments& arguments,
                            uint64_t key, int batch_size) {
  if (!arguments.sample_lengths) {
    return order;
  }
  check_one_per_sample("sample_lengths", *arguments.sample_lengths, size);
  std::vector<int64_t> lengths =
      read_integers("sample_lengths", *arguments.sample_lengths, kNoLimit);
  for (int64_t& length : lengths) {
    length = std::min(length, arguments.max_length.value_or(kNoLimit));
  }
  return std::make_shared<Bucketed>(std::move(order), arguments, std::move(lengths), key,
                                    batch_size);
}

}  // namespace stoker
